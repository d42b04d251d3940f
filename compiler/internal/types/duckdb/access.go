package duckdb

import (
	"strings"

	"rockygo/compiler/internal/types"
)

// Subscript calls the function that the engine picks for the indexed type.
func (system) Subscript(t *types.Type, key types.Operand) (*types.Type, *types.Misfit) {
	function := "array_extract"
	switch {
	case !t.IsKnown():
		return nil, nil
	case is(t, jsonType), is(t, variant):
		return only(key.Type.IsFlat(), t), nil
	case t.Kind() == types.MapKind:
		function = "map_extract_value"
	}
	result, m := apply("[…]", function, []types.Operand{{Type: t}, key})
	if m != nil && m.Reason == "" && !isList(t) && !isRow(t) && !is(t, varchar) {
		m.Reason, m.Help = spell(t)+" takes no subscript", "only a list, a struct, a map, text and JSON do"
	}
	if m != nil {
		m.Help = strings.Replace(m.Help, ordinal(1, 2), "the subscript", 1)
	}
	return result, m
}

func (system) Slice(t *types.Type) (*types.Type, *types.Misfit) {
	switch {
	case isList(t):
		return listOf(t.Element()), nil
	case is(t, varchar), is(t, blob), is(t, null):
		return t, nil
	case is(t, jsonType):
		return varchar, nil
	case !t.IsKnown():
		return nil, nil
	}
	return nil, refuse(nil, "only a list, text and a blob can", "%s cannot be sliced", spell(t))
}

func (system) Field(t *types.Type, name string) (*types.Type, *types.Misfit) {
	switch field := t.Field(name); {
	case field != nil:
		return field, nil
	case is(t, null):
		return null, nil
	case !t.IsKnown(), t.Kind() == "GEOMETRY":
		return nil, nil
	case t.Fields() != nil:
		return nil, &types.Misfit{Help: choices(name, fieldNames(t))}
	}
	return nil, &types.Misfit{Help: "only a struct, a union, a map and JSON have fields; to call a function, write " + name + "()"}
}
