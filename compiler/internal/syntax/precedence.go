package syntax

// precedence orders the operators, from the loosest to the tightest.
type precedence uint8

const (
	noOperator precedence = iota
	precArrow             // DuckDB's ->, which also makes lambdas
	precOr
	precAnd
	precNot
	precIs
	precComparison
	precMatch   // BETWEEN, IN and LIKE
	precPattern // DuckDB's ~ and its like
	precOther   // || and every other operator
	precBits    // DuckDB's &, |, << and >>
	precSum
	precProduct
	precPower
	precSuffix // COLLATE and AT TIME ZONE
	precSign
	precSelect // ::, [] and .
)

// postgresPrecedence ranks the operators that Postgres ranks otherwise than DuckDB.
func (p *parser) postgresPrecedence() (level precedence, differs bool) {
	switch p.tok.word {
	case "==", "//", "**", "&", "|", "<<", ">>", "~", "~*", "!~", "!~*", "~~", "~~*", "!~~", "!~~*", "~~~":
		return precOther, true
	case "%":
		return precProduct, true
	case "glob":
		return noOperator, true
	case "similar": // not the SIMILAR of SUBSTRING
		return noOperator, p.peek(1).word != "to"
	case "not":
		return noOperator, p.peek(1).word == "null" || p.peek(1).word == "glob"
	case "at":
		return precSuffix, p.peek(1).word == "local"
	}
	return noOperator, false
}

func (p *parser) infixPrecedence() precedence {
	if p.postgres {
		if level, differs := p.postgresPrecedence(); differs {
			return level
		}
	}
	if p.tabled {
		if level, differs := p.tabledPrecedence(); differs {
			return level
		}
	}
	switch p.tok.word {
	case "&", "|", "<<", ">>":
		return precBits
	case "~", "~*", "!~", "!~*", "~~", "~~*", "!~~", "!~~*", "~~~":
		return precPattern
	case "->":
		if p.duckDB {
			return precArrow
		}
	case "or":
		return precOr
	case "and":
		return precAnd
	case "is", "isnull", "notnull":
		return precIs
	case "=", "==", "<>", "!=", "<", "<=", ">", ">=":
		return precComparison
	case "between", "in", "like", "ilike", "glob", "similar":
		return precMatch
	case "not":
		return p.negatedPrecedence()
	case "+", "-":
		return precSum
	case "*", "/", "//":
		return precProduct
	case "%":
		if next := p.peek(1); next.kind == tokenEnd || next.word == "offset" || next.word == ")" || next.word == ";" {
			return noOperator // LIMIT 10%
		}
		return precProduct
	case "^", "**":
		return precPower
	case "collate":
		return precSuffix
	case "at":
		if p.at("at", "time", "zone") {
			return precSuffix
		}
	case "operator":
		if p.peek(1).word == "(" {
			return precOther
		}
	case "::", "[", ".":
		return precSelect
	}
	if p.tok.kind == tokenOperator && p.tok.word != "=>" {
		return precOther
	}
	return noOperator
}

func (p *parser) negatedPrecedence() precedence {
	switch p.peek(1).word {
	case "null":
		return precIs
	case "between", "in", "like", "ilike", "glob", "similar":
		return precMatch
	}
	return noOperator
}
