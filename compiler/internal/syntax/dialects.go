package syntax

import (
	"strings"

	"rockygo/internal/text"
)

// notOnPostgres refuses a form of DuckDB's own. The caller reads on as DuckDB would, so the tree stays useful.
func (p *parser) notOnPostgres(at text.Span, what, instead string) {
	if p.postgres && p.err == nil {
		p.err = &Error{Span: at, Message: "Postgres does not take " + what, Help: instead}
	}
}

// notOnDuckDB refuses a form that other warehouses have.
func (p *parser) notOnDuckDB(at text.Span, what, instead string) {
	if p.duckDB {
		p.fail(at, "DuckDB does not take "+what, instead)
	}
}

// duckDBWords say what to write on Postgres in place of DuckDB's keywords.
var duckDBWords = map[string]string{
	"qualify":  "compute the window function in a subquery, and filter on it with WHERE",
	"exclude":  "list the columns that you want",
	"replace":  "list the columns that you want",
	"rename":   "list the columns that you want",
	"pivot":    "write one `aggregate(…) FILTER (WHERE …)` for each column",
	"unpivot":  "write `CROSS JOIN LATERAL (VALUES ('a', a), ('b', b)) AS u(name, value)`",
	"try_cast": "write `CASE WHEN pg_input_is_valid(x, 'type') THEN x::type END`, from Postgres 16 on",
	"asof":     "write `JOIN LATERAL (… ORDER BY … DESC LIMIT 1)`",
	"semi":     "write `WHERE EXISTS (…)`",
	"anti":     "write `WHERE NOT EXISTS (…)`",
	"glob":     "write LIKE, or `~` with a regular expression",
	"lambda":   "write `ARRAY(SELECT … FROM unnest(…) AS x)`",
}

// blameDuckDBWord reports a keyword of DuckDB as the cause of an error on Postgres.
// It is a plain name there, so the parser stumbles only at it or soon after.
func (p *parser) blameDuckDBWord() bool {
	const reach = 5
	for i := p.index; p.postgres && i >= max(p.index-reach, 0); i-- {
		if tok := &p.tokens[i]; duckDBWords[tok.word] != "" && p.actsAsKeyword(i) {
			p.notOnPostgres(tok.Span, "`"+strings.ToUpper(tok.word)+"`", duckDBWords[tok.word])
			return true
		}
	}
	return false
}

func (p *parser) actsAsKeyword(i int) bool {
	switch tok := &p.tokens[i]; tok.word {
	case "exclude", "replace", "rename":
		return i > 0 && p.tokens[i-1].word == "*"
	case "try_cast":
		return p.tokens[i+1].word == "("
	case "lambda":
		return i == p.index-1 && p.tok.isName()
	default:
		return i == p.index || tok == p.bareAlias
	}
}
