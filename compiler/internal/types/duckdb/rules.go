package duckdb

import (
	"strings"

	"rockygo/compiler/internal/types"
	"rockygo/internal/dialect"
)

// rule is what a function decides as it is bound: a result that its signature
// leaves open, or a refusal of arguments that its signature lets through.
type rule func(*call) (*types.Type, *types.Misfit)

// nullHandling says what a scalar function does about an argument that is plainly NULL.
type nullHandling uint8

const (
	// yieldsNull functions are not bound at all: the call becomes a NULL.
	yieldsNull nullHandling = iota
	seesNull
)

type binding struct {
	rule  rule
	nulls nullHandling
}

// rules holds the functions, by their own names, that need more than their signatures.
var rules = map[string]binding{}

func init() {
	add := func(nulls nullHandling, names string, r rule) {
		for name := range strings.FieldsSeq(names) {
			rules[name] = binding{r, nulls}
		}
	}
	add(yieldsNull, "+ - * % @ ceil floor decimal_division sum avg decimal_average mad", arithmetic)
	add(yieldsNull, "round round_even trunc", rounding)
	add(yieldsNull, "||", concatenation)
	add(seesNull, "concat", concat)
	add(seesNull, "greatest least", coalesce)
	add(seesNull, "constant_or_null", constantOrNull)
	add(seesNull, "create_sort_key", inPairs("a value and its order"))
	add(seesNull, "variant_to_parquet_variant unpivot_list st_setcrs sum_no_overflow", fixed(nil))
	add(seesNull, "struct_position", structPosition)
	add(seesNull, "cast_to_type", castToType)
	add(seesNull, "replace_type", replaceType)
	add(seesNull, "remap_struct", castToType)
	add(yieldsNull, "equi_width_bins", equiWidthBins)
	add(yieldsNull, "current_setting", currentSetting)

	add(yieldsNull, "first last any_value mode first_value last_value nth_value", likeFirst)
	add(yieldsNull, "fill", fill)
	add(yieldsNull, "combine combine_aggr finalize", ofState)
	add(yieldsNull, "min max arg_min arg_max arg_min_null arg_max_null arg_min_nulls_last arg_max_nulls_last approx_top_k", extreme)
	add(yieldsNull, "median", median)
	add(yieldsNull, "quantile_cont quantile_disc approx_quantile reservoir_quantile", quantile)
	add(yieldsNull, "histogram histogram_exact", histogram)

	add(yieldsNull, "date_part datepart", datePart)
	add(yieldsNull, "date_trunc datetrunc date_diff datediff date_sub datesub", withDatePart)
	add(seesNull, "strptime try_strptime", parsedTime)
	add(yieldsNull, "strftime", formattedTime)
	add(yieldsNull, "regexp_extract regexp_extract_all regexp_matches regexp_full_match regexp_replace string_split_regex", matching)
	add(yieldsNull, "->> json_extract json_extract_path json_extract_string json_extract_path_text json_value json_exists json_type json_keys json_array_length", jsonPath)
	add(yieldsNull, "from_json from_json_strict json_transform json_transform_strict", fromJSON)
	add(seesNull, "json_object", jsonObject)
	add(yieldsNull, "to_json json_quote array_to_json row_to_json", toJSON)

	add(seesNull, "list_value map map_extract map_extract_value map_keys map_values map_entries switch list_intersect", nil)
	add(seesNull, "list_concat", listConcat)
	add(seesNull, "list_resize", sameList)
	add(yieldsNull, "list_sort list_reverse_sort list_grade_up", sorting)
	add(seesNull, "list_filter list_transform", mapping)
	add(seesNull, "list_reduce", reduction)
	add(seesNull, "invoke", invocation)
	add(seesNull, "list_slice", listSlice)
	add(seesNull, "list_aggregate", listAggregate)
	add(seesNull, "list_zip", listZip)
	add(seesNull, "array_value", arrayValue)
	add(yieldsNull, "array_distance array_inner_product array_negative_inner_product array_cosine_distance array_cosine_similarity", sameSize)
	add(seesNull, "map_concat", mapConcat)
	add(yieldsNull, "cardinality", cardinality)

	add(seesNull, "row", row)
	add(yieldsNull, "array_extract struct_extract union_extract", extraction)
	add(yieldsNull, "struct_extract_at", extractionAt)
	add(seesNull, "struct_insert struct_update", structUpdate)
	add(seesNull, "struct_concat", structConcat)
	add(yieldsNull, "struct_values", structValues)
	add(yieldsNull, "struct_keys", structKeys)
	add(seesNull, "union_value", unionValue)
	add(yieldsNull, "union_tag", unionTag)
	add(seesNull, "enum_first enum_last enum_range enum_range_boundary", ofEnum)
	add(yieldsNull, "enum_code", enumCode)
}

func isScalar(function string) bool {
	f := dialect.DuckDB().Function(function)
	return f != nil && f.Kind == dialect.Scalar
}

func fixed(t *types.Type) rule {
	return func(*call) (*types.Type, *types.Misfit) { return t, nil }
}

// counted makes a rule that takes between least and most arguments. most is -1 for no limit.
func counted(least, most int, r rule) rule {
	return func(c *call) (*types.Type, *types.Misfit) {
		if len(c.args) >= least && (most < 0 || len(c.args) <= most) {
			return r(c)
		}
		return nil, wrongCount(least, most)
	}
}

func wrongCount(least, most int) *types.Misfit {
	help := [...]string{1: "it takes one argument", 2: "it takes two arguments"}[least]
	if most < 0 {
		help += " or more"
	}
	return &types.Misfit{Kind: types.WrongCount, Help: help}
}

func likeFirst(c *call) (*types.Type, *types.Misfit) { return c.typeOf(0), nil }

func constantOrNull(c *call) (*types.Type, *types.Misfit) {
	if hasNull(c.args) {
		return null, nil
	}
	return c.typeOf(0), nil
}

func inPairs(what string) rule {
	return func(c *call) (*types.Type, *types.Misfit) {
		if len(c.args)%2 != 0 {
			return nil, &types.Misfit{Kind: types.WrongCount, Help: "it takes pairs of " + what}
		}
		return c.declared, nil
	}
}

func castToType(c *call) (*types.Type, *types.Misfit) { return c.typeOf(1), nil }

func coalesce(c *call) (*types.Type, *types.Misfit) {
	t, m := common(c.args)
	if m != nil {
		m.Reason = "`" + c.name + "` cannot mix " + distinctTypes(c.args)
	}
	return t, m
}

// replaceType swaps one type for another, at any depth.
func replaceType(c *call) (*types.Type, *types.Misfit) {
	var replace func(*types.Type) *types.Type
	replace = func(t *types.Type) *types.Type {
		switch {
		case t.Equal(c.typeOf(1)):
			return c.typeOf(2)
		case t.Parts() != nil:
			return mapParts(t, replace)
		}
		return t
	}
	return only(c.typeOf(1) != nil, replace(c.typeOf(0))), nil
}

// equiWidthBins gives bounds of the type of the greatest.
func equiWidthBins(c *call) (*types.Type, *types.Misfit) {
	if isDecimal(c.typeOf(1)) {
		return listOf(double), nil
	}
	return listOf(only(!isStringLiteral(&c.args[1]), c.typeOf(1))), nil
}

// currentSetting knows the settings that queries commonly read.
func currentSetting(c *call) (*types.Type, *types.Misfit) {
	switch name, _ := textOf(&c.args[0]); dialect.Fold(name) {
	case "timezone", "calendar", "search_path", "schema", "memory_limit":
		return varchar, nil
	case "threads":
		return bigInt, nil
	}
	return nil, nil
}
