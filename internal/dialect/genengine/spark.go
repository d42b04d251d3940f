package main

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"rockygo/internal/dialect/ask"
)

const sparkSamples = `
i = 2 ~ int ; 5 ~ int ; 2L ~ bigint ; 2S ~ smallint ; 2Y ~ tinyint ; f = 0.5D ~ double ; 0.5F ~ float ; CAST(0.5 AS decimal(9,3)) ~ decimal ~ width:9 ~ scale:3 ; CAST(0.5 AS decimal(23,7)) ~ decimal ~ width:23 ~ scale:7
s = '1' ~ string
x = X'01' ~ binary
b = true ~ boolean
t = TIMESTAMP '2020-01-02' ~ timestamp ; TIMESTAMP_NTZ '2020-01-02' ~ timestamp_ntz ; d = DATE '2020-01-02' ~ date
v = INTERVAL '1' DAY ~ days ; INTERVAL '1' HOUR ~ hours ; INTERVAL '1' MONTH ~ months ; INTERVAL '1' YEAR ~ months
a = array(1S) ~ array ~ element:smallint ; w = array('1') ~ array ~ element:string ; array(DATE '2020-01-02') ~ array ~ element:date
m = map('1', 1S) ~ map ~ key:string ~ value:smallint ; map(1Y, 1F) ~ map ~ key:tinyint ~ value:float`

const sparkSeeds = "i s t a m b x  ii ss ti tt aa ws ai ms ff  iii sss sii ssi aii wss bii ffi  iiii ssss ssii"

// sparkUnprobed matches the functions whose type follows the meaning of a constant, those that
// call into the JVM, and the families of sketches, which are rare in models and slow to probe.
var sparkUnprobed = regexp.MustCompile(`^(from_(json|csv|xml|avro|protobuf)|to_(avro|protobuf)|(try_)?(to_number|variant_get|reflect)|java_method|` +
	`extract|date_?part|named_struct|struct|arrays_zip|decode|collate|(kll|theta|st|approx_top)_.*)$`)

var plainName = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)

func sparkRows(ctx context.Context, engine ask.Engine, only selection) (credit string, rows []string, err error) {
	version, err := one(ctx, engine, "SELECT split(version(), ' ')[0]")
	if err != nil {
		return "", nil, err
	}
	functions, err := engine.Rows(ctx, "SHOW SYSTEM FUNCTIONS")
	if err != nil {
		return "", nil, err
	}
	p := newProber(ctx, engine, sparkSamples, sparkSeeds, "WRONG_NUM_ARGS")
	rows = p.operators(ctx, only, "+", "-", "*", "/", "%", "&", "||", "div")
	for _, function := range functions {
		name := function[0]
		if !only.has(name) || !plainName.MatchString(name) || slices.Contains([]string{"and", "or", "not", "in", "between", "case", "when", "div", "cast"}, name) {
			continue
		}
		described, err := engine.Rows(ctx, "DESCRIBE FUNCTION `"+name+"`")
		if err != nil {
			return "", nil, err
		}
		switch kind := sparkKind(name, described[1][0]); {
		case kind == "generator" || sparkUnprobed.MatchString(name):
			rows = append(rows, row(kind, name, unexplained, "*"))
		case kind == "window":
			rows = append(rows, p.function(ctx, kind, name, callOf(name, " OVER (ORDER BY 1)"))...)
		default:
			rows = append(rows, p.function(ctx, kind, name, callOf(name, ""))...)
		}
	}
	return "the answers of Apache Spark " + version + " (Apache License 2.0, The Apache Software Foundation)", rows, p.err
}

// sparkKind goes by the package of a function's class. The catalog marks neither windows nor generators.
func sparkKind(name, class string) string {
	switch {
	case strings.Contains(class, ".aggregate."), slices.Contains(strings.Fields("count_min_sketch bitmap_construct_agg bitmap_or_agg bitmap_and_agg"), name):
		return "aggregate"
	case slices.Contains(strings.Fields("row_number rank dense_rank percent_rank cume_dist ntile lag lead nth_value"), name):
		return "window"
	case strings.Contains(name, "explode"), slices.Contains(strings.Fields("inline inline_outer stack json_tuple range collations sql_keywords"), name):
		return "generator"
	}
	return "scalar"
}
