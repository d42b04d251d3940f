package duckdb

import (
	"slices"

	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
	"rockygo/internal/dialect"
)

func fieldsOf(args []types.Operand) []types.Field {
	fields := make([]types.Field, len(args))
	for i, arg := range args {
		fields[i] = types.Field{Name: arg.Name, Type: arg.Type}
	}
	return fields
}

func repeatedField(c *call, fields []types.Field) *types.Misfit {
	places := placesOf(fields)
	for i, field := range fields {
		if field.Name != "" && places[dialect.Fold(field.Name)] != i {
			return refuse(nil, "give each field a name of its own", "`%s` would make a struct with two fields named `%s`", c.name, field.Name)
		}
	}
	return nil
}

func row(c *call) (*types.Type, *types.Misfit) { return record(types.TupleKind, fieldsOf(c.args)), nil }

// structPack names a field after its argument, or after the column that it holds.
func structPack(c *call) (*types.Type, *types.Misfit) {
	fields := fieldsOf(c.args)
	for i, arg := range c.args {
		if arg.Name != "" {
			continue
		}
		switch x := uncast(arg.X).(type) {
		case *syntax.Name:
			fields[i].Name = x.Parts[len(x.Parts)-1].Name
		case *syntax.Literal, *syntax.Binary:
			return nil, refuse(&c.args[i], "write it as name := value", "this field of `%s` needs a name", c.name)
		default:
			return nil, nil
		}
	}
	return record(types.StructKind, fields), repeatedField(c, fields)
}

// extraction takes a field by its name, or an item of a tuple by its position.
func extraction(c *call) (*types.Type, *types.Misfit) {
	of := c.typeOf(0)
	if c.declared != nil || !isRow(of) && of.Kind() != types.UnionKind || isList(c.overload.params[0].pattern) {
		return c.declared, nil
	}
	if name, known := textOf(&c.args[1]); known && of.Kind() != types.TupleKind {
		if t := of.Field(name); t != nil {
			return t, nil
		}
		return nil, refuse(&c.args[1], choices(name, fieldNames(of)), "%s has no field `%.40s`", spell(of), name)
	}
	if of.Kind() == types.StructKind && isInteger(c.typeOf(1)) {
		return nil, refuse(&c.args[1], choices("", fieldNames(of)), "the fields of a struct go by name, not by position")
	}
	return extractionAt(c)
}

func extractionAt(c *call) (*types.Type, *types.Misfit) {
	parts := c.typeOf(0).Parts()
	n, known := wholeNumberOf(&c.args[1])
	switch {
	case !known || !isRow(c.typeOf(0)) || !isInteger(c.typeOf(1)):
		return nil, nil
	case n < 1 || n > len(parts):
		return nil, refuse(&c.args[1], "they count from 1", "%s has no field %d", spell(c.typeOf(0)), n)
	}
	return parts[n-1].Type, nil
}

func fieldNames(t *types.Type) []string {
	names := make([]string, len(t.Parts()))
	for i, field := range t.Parts() {
		names[i] = field.Name
	}
	return names
}

// structUpdate adds fields to a struct. Only struct_update may replace one.
func structUpdate(c *call) (*types.Type, *types.Misfit) {
	switch {
	case len(c.args) < 2:
		return nil, wrongCount(2, -1)
	case c.typeOf(0).Kind() != types.StructKind:
		return nil, c.needs(0, "a struct")
	}
	fields := slices.Clone(c.typeOf(0).Parts())
	places := placesOf(fields)
	for _, field := range fieldsOf(c.args[1:]) {
		if i, has := places[dialect.Fold(field.Name)]; has && c.function == "struct_update" {
			fields[i] = field
		} else {
			fields = append(fields, field)
		}
	}
	return record(types.StructKind, fields), repeatedField(c, fields)
}

func structConcat(c *call) (*types.Type, *types.Misfit) {
	if len(c.args) == 0 {
		return nil, wrongCount(1, -1)
	}
	var fields []types.Field
	for i, arg := range c.args {
		if !isRow(arg.Type) {
			return nil, c.needs(i, "a struct")
		}
		if !is(arg.Type, c.typeOf(0)) {
			return nil, refuse(&c.args[i], "name the fields of all, or of none", "`%s` cannot mix structs and tuples", c.name)
		}
		fields = append(fields, arg.Type.Parts()...)
	}
	return record(c.typeOf(0).Kind(), fields), repeatedField(c, fields)
}

func structValues(c *call) (*types.Type, *types.Misfit) {
	fields := slices.Clone(c.typeOf(0).Parts())
	for i := range fields {
		fields[i].Name = ""
	}
	return record(types.TupleKind, fields), nil
}

func structKeys(c *call) (*types.Type, *types.Misfit) {
	if c.typeOf(0).Kind() != types.StructKind {
		return c.declared, c.needs(0, "a struct")
	}
	return c.declared, nil
}

func unionValue(c *call) (*types.Type, *types.Misfit) {
	if len(c.args) != 1 {
		return nil, wrongCount(1, 1)
	}
	return record(types.UnionKind, fieldsOf(c.args)), nil
}

func unionTag(c *call) (*types.Type, *types.Misfit) {
	return only(c.typeOf(0).Kind() == types.UnionKind, enumOf(fieldNames(c.typeOf(0)))), nil
}

func ofEnum(c *call) (*types.Type, *types.Misfit) {
	if c.typeOf(0).Kind() != types.EnumKind {
		return c.declared, c.needs(0, "an enum")
	}
	return c.declared, nil
}

// enumCode is the narrowest unsigned integer that numbers the labels.
func enumCode(c *call) (*types.Type, *types.Misfit) {
	if c.typeOf(0).Kind() != types.EnumKind {
		return nil, c.needs(0, "an enum")
	}
	switch labels, _ := c.typeOf(0).Size(); {
	case labels < 1<<8:
		return scalar("UTINYINT"), nil
	case labels < 1<<16:
		return scalar("USMALLINT"), nil
	}
	return scalar("UINTEGER"), nil
}

func structPosition(c *call) (*types.Type, *types.Misfit) {
	if is(c.typeOf(0), null) {
		return null, nil
	}
	return c.declared, nil
}
