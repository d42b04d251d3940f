package duckdb

import (
	"strconv"
	"sync"

	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
	"rockygo/internal/dialect"
)

// spelled remembers parse, since a few spellings serve most columns of a project.
var spelled sync.Map

func (system) Parse(spelling string) *types.Type { return parse(spelling) }

func parse(spelling string) *types.Type {
	if spelling == "" {
		return nil
	}
	if known, ok := spelled.Load(spelling); ok {
		return known.(*types.Type)
	}
	t := system{}.Of(syntax.ParseType(spelling, dialect.DuckDB()))
	if t == nil {
		t = types.Foreign(spelling)
	}
	spelled.Store(spelling, t)
	return t
}

func (system) Of(name *syntax.TypeName) *types.Type {
	return build(name, func(string) *types.Type { return nil })
}

// build is Of, with a way to read the names that the engine lacks.
func build(name *syntax.TypeName, other func(string) *types.Type) *types.Type {
	if name == nil {
		return nil
	}
	fields := make([]types.Field, len(name.Fields))
	for i, field := range name.Fields {
		fields[i] = types.Field{Name: field.Name, Type: build(field.Type, other)}
	}
	switch kind := dialect.DuckDB().TypeName(name.Name); {
	case name.Name == "[]" && name.Args == nil, kind == types.ListKind && len(fields) == 1:
		return listOf(fields[0].Type)
	case name.Name == "[]":
		size := argument(name, 0, 0)
		return only(size > 0, arrayOf(fields[0].Type, size))
	case kind == types.MapKind && len(fields) == 2:
		return mapOf(fields[0].Type, fields[1].Type)
	case kind == types.StructKind && len(fields) > 0 && fields[0].Name == "":
		return record(types.TupleKind, fields)
	case kind == types.StructKind, kind == types.TupleKind, kind == types.UnionKind:
		return record(kind, fields)
	case kind == "":
		return other(name.Name)
	default:
		return flat(kind, name)
	}
}

func flat(kind string, name *syntax.TypeName) *types.Type {
	switch kind {
	case types.ListKind, types.ArrayKind, types.MapKind:
		return nil
	case "NULL":
		return null
	case types.DecimalKind:
		if name.Args == nil {
			return decimal(18, 3)
		}
		return decimal(argument(name, 0, 0), argument(name, 1, 0))
	case types.EnumKind:
		return enumOf(name.Args)
	case float.Kind():
		if argument(name, 0, 0) > 24 {
			return double
		}
	case timestamp.Kind():
		return timestampOf(argument(name, 0, 6))
	case "GEOMETRY":
		return only(name.Args == nil, scalar(kind)) // the engine spells a reference system in its own way
	}
	return scalar(kind)
}

// argument returns a numeric parameter, or absent. One that is no number is -1.
func argument(name *syntax.TypeName, i, absent int) int {
	if i >= len(name.Args) {
		return absent
	}
	if n, err := strconv.Atoi(name.Args[i]); err == nil {
		return n
	}
	return -1
}

func timestampOf(precision int) *types.Type {
	switch {
	case precision == 0:
		return scalar("TIMESTAMP_S")
	case precision <= 3:
		return scalar("TIMESTAMP_MS")
	case precision <= 6:
		return timestamp
	}
	return timestampNS
}
