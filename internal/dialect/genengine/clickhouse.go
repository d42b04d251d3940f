package main

import (
	"context"
	"errors"
	"slices"
	"strings"

	"rockygo/internal/dialect/ask"
)

// Some functions need a constant, whose value may reach the type, and others fail on a constant that they cannot read.
const clickHouseSamples = `
n = 2 ~ uint8 ~ text:2 ; 5 ~ uint8 ~ text:5 ; materialize(toUInt16(1)) ~ uint16 ; materialize(toUInt32(1)) ~ uint32 ; materialize(toUInt64(1)) ~ uint64 ; materialize(toInt8(1)) ~ int8 ; materialize(toInt16(1)) ~ int16 ; materialize(toInt32(1)) ~ int32 ; i = materialize(toInt64(1)) ~ int64 ; b = materialize(true) ~ bool
f = materialize(toFloat64(1)) ~ float64 ; materialize(toFloat32(1)) ~ float32
materialize(CAST(1 AS Decimal(8, 3))) ~ decimal ~ width:8 ~ scale:3 ; materialize(CAST(1 AS Decimal(13, 4))) ~ decimal ~ width:13 ~ scale:4 ; materialize(CAST(1 AS Decimal(47, 7))) ~ decimal ~ width:47 ~ scale:7
z = 'UTC' ~ string ~ text:'UTC' ; 'Asia/Tokyo' ~ string ~ text:'Asia/Tokyo' ; s = materialize('a') ~ string ; u = 'day' ~ string ~ text:'day' ; materialize(toFixedString('a', 11)) ~ fixedstring ; materialize(toFixedString('a', 12)) ~ fixedstring
t = materialize(toDateTime(1)) ~ datetime ; materialize(toDateTime(1, 'Europe/Oslo')) ~ zoned ~ zone:'Europe/Oslo' ; materialize(toDateTime(1, 'Asia/Dubai')) ~ zoned ~ zone:'Asia/Dubai' ; materialize(toDateTime64(1, 1)) ~ datetime64 ~ width:1 ; materialize(toDateTime64(1, 7)) ~ datetime64 ~ width:7 ; materialize(toDateTime64(1, 1, 'Europe/Oslo')) ~ zoned64 ~ width:1 ~ zone:'Europe/Oslo' ; materialize(toDateTime64(1, 7, 'Asia/Dubai')) ~ zoned64 ~ width:7 ~ zone:'Asia/Dubai'
d = materialize(toDate(1)) ~ date ; materialize(toDate32(1)) ~ date32
v = toIntervalDay(1) ~ intervalday ; toIntervalSecond(1) ~ intervalsecond ; toIntervalMinute(1) ~ intervalminute ; toIntervalHour(1) ~ intervalhour ; toIntervalWeek(1) ~ intervalweek ; toIntervalMonth(1) ~ intervalmonth ; toIntervalYear(1) ~ intervalyear
a = materialize([toInt16(1)]) ~ array ~ element:Int16 ; materialize([toFloat32(1)]) ~ array ~ element:Float32 ; materialize(['a']) ~ array ~ element:String ; materialize(CAST([1] AS Array(Nullable(UInt32)))) ~ array ~ element:UInt32
m = materialize(map('a', toInt16(1))) ~ map ~ key:String ~ value:Int16 ; materialize(map(toInt32(1), toFloat32(1))) ~ map ~ key:Int32 ~ value:Float32
materialize((1, 2)) ~ struct ; materialize((1.5, -2)) ~ struct`

const clickHouseSeeds = "i s t f a m n  ii sz zs tn tz tv in sn an aa az ms ss ff ib  snn szz ssn utt tnz tvz inz ann iii fff bii  snnn szzz uttz iiii"

// clickHouseCategories are those whose functions are probed. The others are rare in models, or reach outside the query.
var clickHouseCategories = []string{
	"Aggregate Functions", "Arithmetic", "Arrays", "Bit", "Comparison", "Dates and Times", "Encoding", "Hash", "JSON", "Map", "Mathematical",
	"Null", "Random Number", "Rounding", "String", "String Replacement", "String Search", "String Splitting", "Type Conversion", "URL", "UUID",
}

// clickHouseValued are the functions whose type follows the meaning of a constant, which no sample shows.
var clickHouseValued = []string{
	"CAST", "_CAST", "accurateCast", "accurateCastOrNull", "accurateCastOrDefault", "reinterpret", "JSONExtract", "JSONExtractCaseInsensitive",
	"JSONExtractKeysAndValues", "JSONExtractKeysAndValuesCaseInsensitive", "arrayReduce", "arrayReduceInRanges", "dateTrunc", "toInterval",
}

func clickHouseRows(ctx context.Context, engine ask.Engine, only selection) (credit string, rows []string, err error) {
	version, err := one(ctx, engine, "SELECT version()")
	if err != nil {
		return "", nil, err
	}
	functions, err := engine.Rows(ctx, `SELECT name, if(is_aggregate, 'aggregate', 'scalar'), alias_to, categories FROM system.functions
		WHERE origin = 'System' AND NOT startsWith(name, '_') ORDER BY alias_to != '', name`)
	if err != nil {
		return "", nil, err
	}
	p := newProber(ctx, engine, clickHouseSamples, clickHouseSeeds, "NUMBER_OF_ARGUMENTS_DOESNT_MATCH")
	rows = p.operators(ctx, only, "+", "-", "*", "/", "%")
	for _, function := range functions {
		switch name, kind, original, category := function[0], function[1], function[2], function[3]; {
		case !only.has(name):
		case original != "":
			rows = append(rows, "alias\t"+strings.ToLower(name+"\t"+original))
		case slices.Contains(clickHouseCategories, category) && !slices.Contains(clickHouseValued, name):
			rows = append(rows, p.function(ctx, kind, name, callOf(name, ""))...)
		default:
			rows = append(rows, row(kind, name, unexplained, "*"))
		}
	}
	families, err := engine.Rows(ctx, "SELECT lower(name), if(alias_to = '', name, alias_to) FROM system.data_type_families")
	for _, family := range families {
		rows = append(rows, "type\t"+family[0]+"\t"+family[1])
	}
	return "the answers of ClickHouse " + version + " (Apache License 2.0, ClickHouse, Inc.)", rows, errors.Join(err, p.err)
}
