package check

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"rockygo/compiler/internal/diag"
	"rockygo/compiler/internal/syntax"
	"rockygo/internal/dialect"
	"rockygo/internal/text"
)

// finding remembers the CTE that it arose in, which may turn out to be unread.
type finding struct {
	diag.Finding
	within *cte
}

func (c *checker) silent() bool {
	return c.muted > 0 || c.macros > 0 || len(c.findings) >= diag.MaxFindings
}

// report records a finding. COLUMNS has an expression checked many times, and it is told once.
func (c *checker) report(code diag.Code, at text.Span, message, help string) {
	if !c.silent() && !slices.ContainsFunc(c.findings, func(f finding) bool { return f.Span == at && f.Code == code }) {
		c.findings = append(c.findings, finding{diag.Finding{Code: code, Span: at, Message: message, Help: help}, c.within})
	}
}

// verdicts returns the findings in source order. DuckDB never binds a CTE
// that nothing reads, so there a fault in one is only a warning.
func (c *checker) verdicts() []diag.Finding {
	if c.findings == nil {
		return nil
	}
	c.root.markRead()
	verdicts := make([]diag.Finding, len(c.findings))
	for i, f := range c.findings {
		if verdicts[i] = f.Finding; !f.within.read && f.Code[0] == 'E' && c.Dialect.Has(dialect.LazyBinding) {
			verdicts[i].Code = cmp.Or(idleCodes[f.Code], diag.UnresolvedInIdleCTE)
			verdicts[i].Message += "; nothing reads the CTE `" + f.within.name + "`, so this does not stop a build"
		}
	}
	slices.SortStableFunc(verdicts, func(a, b diag.Finding) int { return int(a.Start) - int(b.Start) })
	return verdicts
}

var idleCodes = map[diag.Code]diag.Code{diag.ArgumentCount: diag.MaybeArgumentCount, diag.BranchWidth: diag.MaybeBranchWidth}

// misname counts a name that did not resolve, and reports whether to tell of it.
func (c *checker) misname() (tell bool) {
	if c.muted == 0 && c.macros == 0 {
		c.misnamed++
	}
	return !c.silent()
}

// unresolved reports a name that no scope has.
func (c *checker) unresolved(innermost *scope, parts []syntax.Ident) {
	if !c.misname() {
		return
	}
	if len(parts) == 1 {
		var visible []*relation
		for s := innermost; s != nil; s = s.outer {
			visible = append(visible, s.relations...)
		}
		c.missingColumn(parts[0], visible, innermost)
		return
	}
	for length := min(len(parts)-1, maxQualifier); length > 0; length-- {
		for s := innermost; s != nil; s = s.outer {
			if i := slices.IndexFunc(s.relations, func(r *relation) bool { return r.answersTo(parts[:length]) }); i >= 0 {
				c.missingColumn(parts[length], s.relations[i:i+1], nil)
				return
			}
		}
	}
	c.unknownQualifier(innermost, parts[:len(parts)-1])
}

// missingColumn reports a column that none of some relations has. The outputs
// of the scope and of those around it, if one is given, are suggested too.
func (c *checker) missingColumn(id syntax.Ident, relations []*relation, s *scope) {
	if !c.misname() {
		return
	}
	meant := text.Nearest(id.Name, columnNames(relations, s))
	help := cmp.Or(c.aliasHelp(s, id), diag.DidYouMean(c.spelled(meant)), c.quotingHelp(id))
	if len(relations) == 0 {
		c.report(diag.NotInQuery, id.Span, fmt.Sprintf("column `%s` does not exist: the query reads no table here", id.Name), help)
		return
	}
	blamed := relations[max(slices.IndexFunc(relations, func(r *relation) bool { return r.schema.Has(meant) }), 0)]
	if help == "" && len(relations) == 1 {
		help = listColumns(blamed.schema)
	}
	message := fmt.Sprintf("column `%s` does not exist in %s", id.Name, describeAll(relations))
	code := diag.NotInQuery
	switch doubt := doubted(relations, id.Name); {
	case doubt != nil:
		_, account := doubt.Source.Lacks(id.Name)
		whose := "the schema of `" + doubt.Name + "`"
		if len(relations) == 1 && blamed.input == doubt && blamed.kind != "struct" {
			whose = "its columns"
		}
		code, message = diag.MaybeNotInSource, fmt.Sprintf("%s, going by %s %s", message, whose, account)
	case blamed.input != nil && blamed.input.Source != nil:
		_, account := blamed.input.Source.Lacks(id.Name)
		code, message = diag.NotInSource, fmt.Sprintf("%s (schema %s)", message, account)
	case blamed.input != nil:
		code = diag.NotInModel
	}
	c.report(code, id.Span, message, help)
}

// spelled gives a suggested name in quotes where the engine would otherwise fold it.
func (c *checker) spelled(name string) string {
	if c.Dialect.Has(dialect.CaseSensitive) && !c.Dialect.Has(dialect.KeepsCase) && name != dialect.Fold(name) {
		return c.Dialect.Quoted(name)
	}
	return name
}

// aliasHelp notices a select item's alias in a place that cannot use it.
func (c *checker) aliasHelp(s *scope, id syntax.Ident) string {
	if s = s.selecting(); s == nil || s.body == nil {
		return ""
	}
	switch i := slices.IndexFunc(s.body.Items, func(item syntax.Item) bool { return item.Alias.Name == id.Name }); {
	case i < 0 || s.body.Items[i].X.Pos().Contains(id.Start):
		return ""
	case c.Dialect.Has(dialect.LateralAliases):
		return "an alias can be used only after the item that gives it"
	}
	return "an alias of the select list cannot be used here: repeat its expression, or compute it in a CTE"
}

// quotingHelp notices text that was meant as a string.
func (c *checker) quotingHelp(id syntax.Ident) string {
	if first, _ := utf8.DecodeRuneInString(id.In(c.tree.Source)); strings.ContainsRune(`"‘“`, first) {
		return "if this is text, write it in straight single quotes: '" + strings.Trim(id.Name, "‘’“”") + "'"
	}
	if isUnitOfTime(id.Key()) && strings.HasSuffix(c.tree.Source[:id.Start], "(") && strings.HasPrefix(c.tree.Source[id.End:], ",") {
		return "if this is a part of a date, write it in single quotes: '" + id.Key() + "'"
	}
	return ""
}

// missingField reports a name that a known struct does not have.
func (c *checker) missingField(id syntax.Ident, of Column) {
	fields := &Schema{}
	for _, field := range of.Type.Fields() {
		fields.add(NewColumn(field.Name, nil, false))
	}
	fields.doubt = (&relation{input: of.From, schema: Unknown}).doubt()
	c.missingColumn(id, []*relation{{kind: "struct", origin: of.Name, schema: fields}}, nil)
}

// doubted returns a source behind the relations that may have the column after all.
func doubted(relations []*relation, column string) *Input {
	for _, r := range relations {
		if doubt := r.doubt(); doubt != nil {
			if certain, _ := doubt.Source.Lacks(column); !certain {
				return doubt
			}
		}
	}
	return nil
}

// doubt returns the source whose untrusted column list this relation repeats, or nil.
func (r *relation) doubt() *Input {
	if r.input != nil && r.input.Source != nil && !r.input.Source.Trusted() {
		return r.input
	}
	return r.schema.doubt
}

func columnNames(relations []*relation, s *scope) iter.Seq[string] {
	var schemas []*Schema
	for _, r := range relations {
		schemas = append(schemas, r.schema)
	}
	for ; s != nil; s = s.outer {
		if s.outputs != nil {
			schemas = append(schemas, s.outputs)
		}
	}
	return func(yield func(string) bool) {
		for _, schema := range schemas {
			for _, column := range schema.Columns {
				if !column.unnamed && !yield(column.Name) {
					return
				}
			}
		}
	}
}

func listColumns(schema *Schema) string {
	quoted := make([]string, len(schema.Columns))
	for i, column := range schema.Columns {
		quoted[i] = "`" + column.Name + "`"
	}
	if len(quoted) == 0 {
		return ""
	}
	return "it has " + diag.List(quoted, "and")
}

func describeAll(relations []*relation) string {
	described := make([]string, len(relations))
	for i, r := range relations {
		described[i] = r.describe()
	}
	return diag.List(described, "or")
}

func (r *relation) describe() string {
	switch {
	case r.input != nil && r.input.Source != nil:
		return "source `" + r.input.Name + "`"
	case r.input != nil:
		return "model `" + r.input.Name + "`"
	case r.origin != "":
		return r.kind + " `" + r.origin + "`"
	}
	return "the " + r.kind
}

// ambiguous reports a bare name that fits several columns.
func (c *checker) ambiguous(id syntax.Ident, first slot, rivals []slot) {
	if !c.misname() || slices.ContainsFunc(rivals, func(at slot) bool { return at.relation.misjoined }) {
		return
	}
	var places, spellings []string
	for _, at := range append([]slot{first}, rivals...) {
		places = append(places, at.relation.describe())
		if at.relation.name != "" {
			spellings = append(spellings, "`"+c.Dialect.Qualified(at.relation.name, id.Name)+"`")
		}
	}
	help := "give the subqueries aliases, and qualify the column"
	if rivals[0].relation == first.relation {
		places, help = []string{places[0] + " twice"}, "give one of them another name"
	} else if spellings != nil {
		help = "did you mean " + diag.List(spellings, "or") + "?"
	}
	c.report(diag.AmbiguousColumn, id.Span, fmt.Sprintf("column `%s` is ambiguous: it is in %s", id.Name, diag.List(places, "and")), help)
}

// unknownQualifier reports a qualifier that names no relation, once for each
// SELECT: its many uses are one forgotten alias.
func (c *checker) unknownQualifier(innermost *scope, qualifier []syntax.Ident) {
	at := text.Span{Start: qualifier[0].Start, End: qualifier[len(qualifier)-1].End}
	written := strings.Join(names(qualifier), ".")
	if s := innermost.selecting(); c.misname() && s != nil {
		if slices.Contains(s.blamed, dialect.Fold(written)) {
			return
		}
		s.blamed = append(s.blamed, dialect.Fold(written))
	}
	c.report(diag.UnknownQualifier, at, fmt.Sprintf("`%s` is not a table or alias in this query", written),
		qualifierHelp(innermost, qualifier[len(qualifier)-1]))
}

func qualifierHelp(innermost *scope, id syntax.Ident) string {
	var visible []string
	for s := innermost; s != nil; s = s.outer {
		for _, r := range s.relations {
			if r.name != r.origin && dialect.Fold(r.origin) == id.Key() {
				return fmt.Sprintf("did you mean `%s`? That alias replaces the name `%s`", r.name, id.Name)
			}
			if r.name != "" {
				visible = append(visible, r.name)
			}
		}
	}
	// Any one letter is a single edit from any other, which is no likeness at all.
	if meant := text.Nearest(id.Name, slices.Values(visible)); meant != "" && (len(id.Name) > 1 || len(visible) == 1) {
		return diag.DidYouMean(meant)
	}
	if visible == nil {
		return ""
	}
	for i, name := range visible {
		visible[i] = "`" + name + "`"
	}
	return "the query has " + diag.List(visible, "and")
}
