package compiler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rockygo/compiler/internal/check"
)

// integerDigits gives the digits of each integer type's largest value.
var integerDigits = map[string]int{
	"TINYINT": 3, "UTINYINT": 3, "SMALLINT": 5, "USMALLINT": 5, "UINTEGER": 10, "UBIGINT": 20, "HUGEINT": 39, "UHUGEINT": 39,
	"Int32": 10, "Int64": 19,
	"Int8": 3, "UInt8": 3, "Int16": 5, "UInt16": 5, "UInt32": 10, "UInt64": 20, // as ClickHouse spells them
}

// capacity is what a type can hold.
type capacity struct {
	kind string // a portable name, or "Integer"
	// whole and fraction count digits. Both are 0 where the type does not say.
	whole, fraction int
	unsigned        bool
}

func (s *Snapshot) capacityOf(spelling string) capacity {
	view, upper := viewOf(spelling), strings.ToUpper(spelling)
	if t := check.Types(s.dialect).Parse(spelling); t != nil {
		view = s.portable(t)
	}
	c := capacity{kind: strings.TrimSuffix(view.kind, "Ntz")}
	if _, err := fmt.Sscanf(view.digits, "%d,%d", &c.whole, &c.fraction); err == nil {
		c.whole -= c.fraction
	} else if digits := cmp.Or(integerDigits[spelling], integerDigits[upper], integerDigits[view.kind]); digits > 0 {
		c = capacity{kind: "Integer", whole: digits, unsigned: upper[0] == 'U'}
	} else if upper == "JSON" || upper == "JSONB" {
		c.kind = "Variant"
	}
	return c
}

// Narrows reports whether a column loses values when its type changes from one spelling to another.
func (s *Snapshot) Narrows(from, to string) bool {
	old, now := s.capacityOf(from), s.capacityOf(to)
	becomes := func(kinds ...string) bool { return slices.Contains(kinds, now.kind) }
	fewerDigits := now.whole+now.fraction > 0 && (now.whole < old.whole || now.fraction < old.fraction || old.whole+old.fraction == 0)
	switch old.kind {
	case "Integer":
		changesSign := old.unsigned != now.unsigned && (now.unsigned || now.whole == old.whole)
		return becomes("Integer") && (fewerDigits || changesSign) || becomes("Float32") && old.whole > integerDigits["Int32"]
	case "Decimal":
		return becomes("Decimal", "Integer") && fewerDigits
	case "Float64", "Float32":
		return becomes("Integer") || becomes("Float32") && old.kind == "Float64"
	case "String":
		return becomes("Integer", "Float32", "Float64", "Decimal", "Boolean", "Date", "Timestamp")
	case "Timestamp":
		return becomes("Date")
	case "Array", "Map", "Struct", "Variant":
		return from != to && !becomes("Variant")
	}
	return false
}
