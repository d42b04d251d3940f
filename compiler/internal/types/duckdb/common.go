package duckdb

import (
	"slices"

	"rockygo/compiler/internal/types"
	"rockygo/internal/dialect"
)

func (system) Common(operands ...types.Operand) (*types.Type, *types.Misfit) { return common(operands) }

// common returns the type in which values meet, as in CASE or COALESCE.
func common(operands []types.Operand) (*types.Type, *types.Misfit) {
	if len(operands) == 0 {
		return null, nil
	}
	met := operands[0]
	for i := range operands[1:] {
		next := &operands[i+1]
		t, ok := meet(&met, next)
		if !ok {
			return nil, &types.Misfit{Help: meetingHelp(met.Type, next.Type)}
		}
		met = types.Operand{Type: t}
	}
	return met.Type, nil
}

func meetingHelp(a, b *types.Type) string {
	to, _ := join(a, b, true)
	if to == nil || isFutile(a, to) || isFutile(b, to) {
		to = varchar
	}
	return "cast them to one type, as in CAST(… AS " + spell(to) + ")"
}

// meet is join for operands, of which a literal gives way.
func meet(a, b *types.Operand) (met *types.Type, ok bool) {
	switch {
	case a.Type == nil || b.Type == nil:
		return nil, true
	case givesWay(a, b):
		return b.Type, true
	case givesWay(b, a):
		return a.Type, true
	}
	return join(a.Type, b.Type, false)
}

func givesWay(literal, other *types.Operand) bool {
	if isStringLiteral(literal) {
		return !is(other.Type, null) && other.Type.Kind() != types.EnumKind
	}
	return literal.Literal && !other.Literal && fits(literal.Text, other.Type.Kind())
}

// Union never refuses: where types do not meet, the engine picks one and casts the other to it.
func (system) Union(left, right *types.Type) (*types.Type, *types.Misfit) {
	t, _ := join(left, right, true)
	if t != nil && (isFutile(left, t) || isFutile(right, t)) {
		return t, &types.Misfit{Kind: types.Futile, Help: meetingHelp(left, right)}
	}
	return t, nil
}

// join returns the narrowest type that both convert to without being asked. ok
// is false if there is certainly none; forced then picks the one that wins.
func join(a, b *types.Type, forced bool) (met *types.Type, ok bool) {
	switch {
	case a == nil || b == nil:
		return nil, true
	case a.Equal(b), is(b, null):
		return a, true
	case is(a, null):
		return b, true
	case !a.IsKnown() || !b.IsKnown():
		return nil, true
	case is(a, jsonType) || is(b, jsonType):
		return jsonType, true
	case is(a, variant) || is(b, variant):
		return variant, true
	case a.Kind() == types.UnionKind || b.Kind() == types.UnionKind:
		met = joinUnions(a, b)
		return met, met != nil || forced
	case isRow(a) && isRow(b):
		return joinRows(a, b, forced)
	case a.Parts() != nil && is(a, b):
		return joinParts(a, b, forced)
	}
	a, b = labelsAsText(a), labelsAsText(b)
	switch met = joinUnlike(a, b); {
	case met != nil:
		return met, true
	case !forced:
		return nil, isList(a) && isList(b) && holdsDynamic(a, b)
	case relationOf(b, a).wins && !relationOf(a, b).wins:
		return b, true
	}
	return only(relationOf(a, b).wins, a), true
}

func holdsDynamic(a, b *types.Type) bool { return holds(a, isDynamic) || holds(b, isDynamic) }

func labelsAsText(t *types.Type) *types.Type {
	if t.Kind() == types.EnumKind {
		return varchar
	}
	return t
}

// joinUnlike handles flat types and unlike nested ones. It is nil if they do not meet.
func joinUnlike(a, b *types.Type) *types.Type {
	if x, y := asDecimal(a), asDecimal(b); x != nil && y != nil && (isDecimal(a) || isDecimal(b)) {
		return joinDecimals(x, y, isDecimal(a) && isDecimal(b))
	}
	if common := relationOf(a, b).common; common != "" {
		return parse(common)
	}
	switch there, back := castCost(a, b), castCost(b, a); {
	case there < back:
		return b
	case back < unfit:
		return a
	}
	return nil
}

// joinUnions knows the cases in which one side is a member of the other.
func joinUnions(a, b *types.Type) *types.Type {
	switch {
	case is(a, b) && len(b.Parts()) > len(a.Parts()), !is(a, b) && b.Kind() == types.UnionKind && memberCost(a, b) < unfit:
		return b
	case is(a, b), a.Kind() == types.UnionKind && memberCost(b, a) < unfit:
		return a
	}
	return nil
}

// joinParts joins types with the same shape, part by part.
func joinParts(a, b *types.Type, forced bool) (_ *types.Type, ok bool) {
	aSize, _ := a.Size()
	shape := a
	if bSize, _ := b.Size(); bSize > aSize || a.Kind() == types.TupleKind {
		shape = b
	}
	parts := slices.Clone(shape.Parts())
	for i := range parts {
		if parts[i].Type, ok = join(a.Parts()[i].Type, b.Parts()[i].Type, forced); !ok {
			return nil, false
		}
	}
	return withParts(shape, parts), true
}

// joinRows matches tuples by position, and structs by name, keeping the fields of both.
func joinRows(a, b *types.Type, forced bool) (_ *types.Type, ok bool) {
	if a.Kind() == types.TupleKind || b.Kind() == types.TupleKind {
		if len(a.Parts()) != len(b.Parts()) {
			return nil, forced
		}
		return joinParts(a, b, forced)
	}
	fields := slices.Clone(a.Parts())
	places := placesOf(fields)
	for _, field := range b.Parts() {
		if i, shared := places[dialect.Fold(field.Name)]; !shared {
			fields = append(fields, field)
		} else if fields[i].Type, ok = join(fields[i].Type, field.Type, forced); !ok {
			return nil, false
		}
	}
	return record(types.StructKind, fields), true
}

// placesOf indexes fields by their folded names.
func placesOf(fields []types.Field) map[string]int {
	places := make(map[string]int, len(fields))
	for i, field := range fields {
		places[dialect.Fold(field.Name)] = i
	}
	return places
}
