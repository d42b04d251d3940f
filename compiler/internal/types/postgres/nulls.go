package postgres

import (
	"slices"
	"strings"
	"sync"

	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
)

// nullRules is written by hand, since the catalog says only what a function does
// with NULL, not whether it makes one. A test runs each rule on the server.
// Absent on purpose: extract and to_char, which are NULL for an infinite date,
// and functions that return rows, which are padded with NULL beside a longer one.
// Division is present, since a zero divisor is an error.
var nullRules = sync.OnceValue(func() map[string]types.NullRule {
	rules := map[string]types.NullRule{}
	for rule, names := range map[types.NullRule]string{
		types.NeverNull: `count row_number rank dense_rank percent_rank cume_dist grouping row array concat
			now clock_timestamp statement_timestamp transaction_timestamp current_date current_time current_timestamp
			localtime localtimestamp current_user session_user user gen_random_uuid pi pg_typeof num_nulls num_nonnulls quote_nullable
			json_build_object json_build_array jsonb_build_object jsonb_build_array`,
		types.NullIfAnyIs: `+ - * / % ^ || & | << >> ~ ~* !~ !~* abs ceil ceiling floor sign round trunc mod div power sqrt exp ln log random ntile
			lower upper initcap btrim ltrim rtrim lpad rpad replace translate reverse repeat left right substr substring split_part overlay
			length char_length character_length octet_length position strpos md5 starts_with regexp_replace regexp_like
			date_trunc date_bin make_date make_timestamp make_interval timezone age to_date to_json to_jsonb`,
		types.NullIfAllAre:  `coalesce greatest least`,
		types.NullIfFirstIs: `concat_ws format`,
		types.NullIfEmpty:   `sum min max avg any_value bool_and bool_or every array_agg string_agg json_agg jsonb_agg`,
	} {
		for name := range strings.FieldsSeq(names) {
			rules[name] = rule
		}
	}
	return rules
})

func (s system) Nulls(name string, args []types.Operand) types.NullRule {
	rule := nullRules()[name]
	switch {
	case slices.ContainsFunc(args, func(arg types.Operand) bool { return arg.Name == syntax.VariadicArgument }):
		return types.MayBeNull
	case rule != types.NullIfAnyIs:
		return rule
	case name == "substring" && slices.ContainsFunc(args[min(1, len(args)):], func(arg types.Operand) bool { return !isInteger(key(arg.Type)) }):
		return types.MayBeNull // a pattern, which may not match
	case slices.ContainsFunc(args, s.isExotic):
		return types.MayBeNull
	}
	return rule
}

// isExotic reports whether overloads on a value's type may have rules of their own, as lower has on a range.
func (s system) isExotic(x types.Operand) bool {
	name := key(x.Type)
	return name != unknown && name != "boolean" && !isNumber(name) && !isTemporal(name) && s.category(name) != stringCategory
}
