package check

import (
	"strings"

	"rockygo/compiler/internal/syntax"
	"rockygo/internal/dialect"
)

// maxPrinted is the length of the longest expression that is named as DuckDB names it.
const maxPrinted = 400

// printedName names an expression that has no alias. DuckDB prints it from its
// own tree, in ways that vary between releases. The forms that do not vary are
// followed here, and any other expression is named as it is written.
func (c *checker) printedName(x syntax.Expr) string {
	written := x.Pos().In(c.tree.Source)
	if !c.Dialect.Exact || len(written) > maxPrinted {
		return written
	}
	p := printer{dialect: c.Dialect}
	if name := p.print(x); !p.failed {
		return name
	}
	return written
}

type printer struct {
	dialect *dialect.Dialect
	failed  bool
}

var printedOperators = map[string]string{
	"+": "+", "-": "-", "*": "*", "/": "/", "//": "//", "%": "%", "||": "||",
	"=": "=", "==": "=", "<>": "!=", "!=": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">=",
}

func (p *printer) print(x syntax.Expr) string {
	switch x := x.(type) {
	case *syntax.Name:
		parts := make([]string, len(x.Parts))
		for i, part := range x.Parts {
			parts[i] = p.word(part.Name)
		}
		return strings.Join(parts, ".")
	case *syntax.Literal:
		return p.literal(x)
	case *syntax.Binary:
		if op, ok := printedOperators[x.Op]; ok {
			return "(" + p.print(x.Left) + " " + op + " " + p.print(x.Right) + ")"
		}
	case *syntax.Is:
		if x.What == "null" && x.Not {
			return "(" + p.print(x.X) + " IS NOT NULL)"
		} else if x.What == "null" {
			return "(" + p.print(x.X) + " IS NULL)"
		}
	case *syntax.Call:
		return p.call(x)
	}
	p.failed = true
	return ""
}

func (p *printer) word(name string) string {
	if dialect.IsPlain(name) && p.dialect.Keyword(dialect.Fold(name)) == dialect.NotKeyword {
		return name
	}
	return p.dialect.Quoted(name)
}

func (p *printer) literal(x *syntax.Literal) string {
	switch x.Kind {
	case syntax.String:
		return "'" + strings.ReplaceAll(x.Value, "'", "''") + "'"
	case syntax.Null:
		return "NULL"
	case syntax.Number:
		return x.Value
	}
	p.failed = true
	return ""
}

func (p *printer) call(x *syntax.Call) string {
	p.failed = p.failed || x.Lowered() || len(x.Qualifier) > 0 || x.Over != nil || x.OrderBy != nil || x.Filter != nil
	var args []string
	for _, arg := range x.Args {
		if star, ok := arg.X.(*syntax.Star); !ok || !isBareStar(star) {
			args, p.failed = append(args, p.print(arg.X)), p.failed || arg.Alias.Name != ""
		}
	}
	name := x.Function.Key()
	switch {
	case name == "count" && args == nil:
		name = "count_star"
	case name == "coalesce", name == "ifnull":
		name = "COALESCE"
	case name == "if", name == "date", isGrouping(x):
		p.failed = true
	default:
		name = p.word(name)
	}
	if x.Distinct {
		return name + "(DISTINCT " + strings.Join(args, ", ") + ")"
	}
	return name + "(" + strings.Join(args, ", ") + ")"
}
