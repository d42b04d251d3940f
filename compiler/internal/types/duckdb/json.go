package duckdb

import (
	"encoding/json"
	"strings"

	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
	"rockygo/internal/dialect"
)

// jsonPath gives a list when the path has a wildcard.
func jsonPath(c *call) (*types.Type, *types.Misfit) {
	if len(c.args) < 2 || !is(c.overload.params[1].pattern, varchar) {
		return c.declared, nil
	}
	path, known := textOf(&c.args[1])
	if known && hasWildcard(path) {
		return listOf(c.declared), nil
	}
	return c.declared, nil
}

// hasWildcard reads a JSONPath. A bare key is one too, and a JSON pointer has no wildcards.
func hasWildcard(path string) bool {
	if !strings.HasPrefix(path, "$") {
		return path == "*" || path == "**"
	}
	for i, piece := range strings.Split(path, `"`) {
		quoted := i%2 == 1
		if quoted && (piece == "*" || piece == "**") || !quoted && (strings.Contains(piece, ".*") || strings.Contains(piece, "[*") || strings.Contains(piece, "..")) {
			return true
		}
	}
	return false
}

// fromJSON reads the type that a structure such as {"a": ["INTEGER"]} describes.
func fromJSON(c *call) (*types.Type, *types.Misfit) {
	if hasNull(c.args) {
		return null, nil
	}
	structure, known := textOf(&c.args[1])
	if !known || !json.Valid([]byte(structure)) && strings.ContainsAny(structure, "{[") {
		return nil, nil // the engine's JSON is more lenient
	}
	t, ok := readStructure(json.NewDecoder(strings.NewReader(structure)))
	if !ok {
		return nil, refuse(&c.args[1], `write types in quotes, with one in each array, as in '{"id": "INTEGER", "tags": ["VARCHAR"]}'`,
			"this is no structure for `%s`", c.name)
	}
	return t, nil
}

// readStructure reads one value.
func readStructure(d *json.Decoder) (t *types.Type, ok bool) {
	token, _ := d.Token()
	if name, isName := token.(string); isName {
		return system{}.Of(syntax.ParseType(name, dialect.DuckDB())), true
	}
	if _, opens := token.(json.Delim); !opens {
		return nil, false
	}
	var fields []types.Field
	for d.More() {
		var field types.Field
		if token == json.Delim('{') {
			key, _ := d.Token()
			field.Name, _ = key.(string)
		}
		if field.Type, ok = readStructure(d); !ok {
			return nil, false
		}
		fields = append(fields, field)
	}
	if _, err := d.Token(); err != nil || len(fields) == 0 {
		return nil, false
	}
	if token == json.Delim('[') {
		return listOf(fields[0].Type), len(fields) == 1
	}
	return record(types.StructKind, fields), true
}

func jsonObject(c *call) (*types.Type, *types.Misfit) {
	t, m := inPairs("a key and a value")(c)
	for i := 0; m == nil && i < len(c.args); i += 2 {
		if !is(c.typeOf(i), varchar) {
			m = c.needs(i, "text for a key")
		}
	}
	return t, m
}

func toJSON(c *call) (*types.Type, *types.Misfit) {
	switch {
	case len(c.args) != 1:
		return nil, wrongCount(1, 1)
	case c.function == "array_to_json" && !isList(c.typeOf(0)):
		return c.declared, c.needs(0, "a list")
	case c.function == "row_to_json" && !isRow(c.typeOf(0)):
		return c.declared, c.needs(0, "a struct")
	}
	return c.declared, nil
}
