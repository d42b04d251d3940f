package syntax

import (
	"rockygo/internal/dialect"
	"rockygo/internal/text"
)

// Statements returns each statement of a script, from its first token to its last.
func Statements(src string, d *dialect.Dialect) (statements []text.Span) {
	s := scanner{src: src, dialect: d}
	s.scan()
	inside := false
	for _, tok := range s.tokens[:len(s.tokens)-1] {
		switch {
		case tok.word == ";":
		case inside:
			statements[len(statements)-1].End = tok.End
		default:
			statements = append(statements, tok.Span)
		}
		inside = tok.word != ";"
	}
	return statements
}

// Definition is a statement of a script that changes which columns a table has.
type Definition struct {
	Name []Ident
	// Columns holds the declared columns or, with a Tree, the names given to its columns.
	Columns []ColumnDefinition
	// Tree is the query of CREATE … AS, or nil.
	Tree *Tree
	// IfNotExists is true when an earlier definition stands.
	IfNotExists bool
	// Forgets is true when the columns are no longer known: the table is dropped
	// or altered, or the statement could not be read.
	Forgets bool
}

// ColumnDefinition is one column of CREATE TABLE. Type is nil if none is declared.
type ColumnDefinition struct {
	Name    Ident
	Type    *TypeName
	NotNull bool
}

// ParseScript returns the definitions of tables and views in a script, in
// order, and passes over every other statement.
func ParseScript(src string, d *dialect.Dialect) (definitions []Definition) {
	withParser(src, 0, d, func(p *parser) {
		for p.tok.kind != tokenEnd {
			p.err, p.reads = nil, nil
			if definition := p.definition(); definition.Name != nil {
				definition.Forgets = definition.Forgets || p.err != nil
				definitions = append(definitions, definition)
			}
			for !p.accept(";") && p.tok.kind != tokenEnd {
				p.advance()
			}
		}
	})
	return definitions
}

func (p *parser) definition() (definition Definition) {
	definition.Forgets = p.acceptAny("drop", "alter")
	if !definition.Forgets && !p.accept("create") {
		return definition
	}
	p.accept("or", "replace")
	if !p.acceptAny("table", "view") {
		return definition
	}
	p.accept("if", "exists")
	definition.IfNotExists = p.accept("if", "not", "exists")
	if !p.tok.isName() {
		return definition
	}
	if definition.Name = p.dotted(); definition.Forgets {
		return definition
	}
	if p.at("(") {
		p.enclosed("(", func() { p.list(func() { p.tableElement(&definition) }) })
	}
	if p.accept("as") {
		definition.Tree = &Tree{Source: p.src, Query: p.query()}
		definition.Tree.Reads = p.reads
	} else if definition.Columns == nil {
		p.expected("`(` or `AS`")
	}
	return definition
}

// tableElement parses a column or a table constraint.
func (p *parser) tableElement(definition *Definition) {
	if p.accept("constraint") {
		p.name()
	}
	var column *ColumnDefinition
	switch {
	case p.accept("primary", "key"):
		requireKeys(definition.Columns, p.names())
	case p.at("unique"), p.at("check"), p.at("foreign"):
	default:
		definition.Columns = append(definition.Columns, ColumnDefinition{Name: p.name()})
		column = &definition.Columns[len(definition.Columns)-1]
		if p.tok.isLabel() && !p.at("as") && !p.at("generated") {
			column.Type = p.typeName()
		}
	}
	for !p.at(",") && !p.at(")") && !p.at(";") && p.tok.kind != tokenEnd {
		if column != nil && (p.at("not", "null") || p.at("primary", "key")) {
			column.NotNull = true
		}
		p.skip()
	}
}

func requireKeys(columns []ColumnDefinition, keys []Ident) {
	for _, key := range keys {
		for i := range columns {
			if columns[i].Name.Key() == key.Key() {
				columns[i].NotNull = true
			}
		}
	}
}
