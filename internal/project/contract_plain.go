package project

import (
	"strings"

	"rockygo/internal/text"
)

// parsePlainContract reads a contract whose columns are written in the usual way,
// one simple key to a line. A project may have hundreds of thousands of those
// lines, and building a tree of them would be most of what its contracts cost.
// It returns nil for anything else, and for any fault, which parseContract then words.
func parsePlainContract(src *source) *Contract {
	content := src.file.Text
	columns := make([]ContractColumn, 0, strings.Count(content, "[["))
	offset, seen := 0, plainKeys(0)
	for line := range strings.Lines(content) {
		trimmed := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		if trimmed == "[rules]" {
			break
		}
		switch offset += len(line); {
		case trimmed == "[[columns]]":
			columns, seen = append(columns, ContractColumn{Nullable: true}), 0
		case trimmed == "", trimmed[0] == '#' && isPlainText(trimmed):
		case len(columns) == 0 || !columns[len(columns)-1].setPlain(trimmed, &seen):
			return nil
		}
	}
	contract := &Contract{source: src}
	if offset < len(content) {
		rules := decodeSettings(&source{file: src.file, span: text.SpanOf(offset, len(content)), verbatim: true}, contract)
		if len(rules.Faults)+len(rules.Ignored) > 0 || len(rules.root.Children) > 1 {
			return nil
		}
	}
	for _, column := range columns {
		if column.Name == "" {
			return nil
		}
	}
	contract.Columns = columns
	return contract
}

// plainKeys has a bit for each key of a column, so that a repeated one is noticed.
type plainKeys uint8

func (seen *plainKeys) add(bit plainKeys) (isNew bool) {
	isNew = *seen&bit == 0
	*seen |= bit
	return isNew
}

// setPlain takes a line such as `name = "id"`, and reports whether it could.
func (c *ContractColumn) setPlain(line string, seen *plainKeys) bool {
	key, value, _ := strings.Cut(line, " = ")
	if key == "nullable" {
		c.Nullable = value == "true"
		return (c.Nullable || value == "false") && seen.add(1)
	}
	if len(value) < 2 || value[0] != '"' || value[len(value)-1] != '"' || !isPlainText(value[1:len(value)-1]) {
		return false
	}
	switch value = value[1 : len(value)-1]; key {
	case "name":
		c.Name = value
		return seen.add(2)
	case "type":
		c.Type = value
		return seen.add(4)
	case "description":
		c.Description = value
		return seen.add(8)
	}
	return false
}

// isPlainText reports whether text means itself, both in quotes and in a comment.
func isPlainText(s string) bool {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c == '"' || c == '\\' || c == 0x7f {
			return false
		}
	}
	return true
}
