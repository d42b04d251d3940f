package dialect

import "strings"

// NullRule says when a function's result is certain not to be NULL. The catalog
// does not tell, so the rules are listed here, and a test runs each on the engine.
type NullRule uint8

// The rules. An unlisted function may return NULL for any arguments.
const (
	MayBeNull NullRule = iota
	// NeverNull holds whatever the arguments are.
	NeverNull
	// NullIfAnyIs holds when no argument is NULL.
	NullIfAnyIs
	// NullIfAllAre holds when some argument is not NULL.
	NullIfAllAre
	// NullIfEmpty holds for an aggregate of at least one row, none of them NULL.
	NullIfEmpty
)

// Date parts are absent on purpose: they are NULL for an infinite date. So is
// division, for a zero divisor.
var nullRules = func() map[string]NullRule {
	rules := map[string]NullRule{}
	for rule, names := range map[NullRule]string{
		NeverNull: `count count_star row_number rank dense_rank percent_rank cume_dist
			now today current_date get_current_timestamp random uuid gen_random_uuid pi
			hash typeof list_value struct_pack row`,
		NullIfAnyIs: `+ - * || abs ceil ceiling floor sign
			lower upper lcase ucase trim ltrim rtrim replace reverse left right substring substr
			length strlen char_length md5 sha1 sha256 starts_with ends_with regexp_matches regexp_replace`,
		NullIfAllAre: `coalesce ifnull greatest least concat`,
		NullIfEmpty:  `sum min max avg mean any_value bool_and bool_or list array_agg`,
	} {
		for name := range strings.FieldsSeq(names) {
			rules[name] = rule
		}
	}
	return rules
}()

// NullRule returns the rule for a folded function name or an operator.
func (d *Dialect) NullRule(function string) NullRule {
	if !d.Exact && nullRules[function] != NeverNull && function != "coalesce" {
		return MayBeNull
	}
	return nullRules[function]
}
