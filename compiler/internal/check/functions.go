package check

import (
	"cmp"
	"slices"

	"rockygo/compiler/internal/diag"
	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
	"rockygo/internal/dialect"
	"rockygo/internal/text"
)

// Functions is what a project adds to the engine's own functions.
type Functions struct {
	// Seeded holds the folded names that the project defines.
	Seeded map[string]bool
	// Unreadable is true if the seed script could not be read, so that it may define any name.
	Unreadable bool
	// Extended is true if the project loads an extension, whose functions are not known.
	Extended bool
}

func (f *Functions) defines(name string) bool { return f != nil && f.Seeded[dialect.Fold(name)] }

func (f *Functions) mayDefine(name string) bool { return f != nil && f.Extended || f.defines(name) }

// callState is what the checker knows of the calls around an expression.
type callState struct {
	// refused is the first misfit in the body of the macro being expanded.
	refused *types.Misfit
	// optional counts the enclosing calls that may never bind their arguments.
	optional int
	// lent is the buffer of lend.
	lent []types.Operand
	// namesHidden remembers mayReadHidden.
	namesHidden *bool
}

// tableCall types a call in FROM. It returns nil if the columns are not known.
func (c *checker) tableCall(call *syntax.Call, given []types.Operand) []types.Field {
	name := c.Dialect.Key(call.Function.Name)
	if c.Functions.defines(name) || len(call.Qualifier) > 0 && !c.isSystemSchema(call.Qualifier) {
		return nil
	}
	columns, m := c.types.Table(name, given)
	c.refuseCall(call, m, given)
	return columns
}

func (c *checker) isSystemSchema(qualifier []syntax.Ident) bool {
	schema := c.Dialect.Key(qualifier[len(qualifier)-1].Name)
	return schema == "pg_catalog" || !c.Dialect.Has(dialect.PostgresGrammar) && isOneOf(schema, "main", "system")
}

// refuseCall reports a call's misfit, if it has one, at the function's name.
func (c *checker) refuseCall(call *syntax.Call, m *types.Misfit, given []types.Operand) {
	if m == nil {
		return
	}
	at, name := call.Function.Span, call.Function.Key()
	lowered := at.Start == at.End // other syntax stands for the call
	if lowered {
		at = call.Pos()
	}
	for _, arg := range call.Args {
		for _, named := range []syntax.Ident{arg.Alias, asOption(arg).Alias} {
			if m.Argument != "" && named.Name == m.Argument {
				at = named.Span
			}
		}
	}
	if m.Kind == types.NoSuchFunction {
		if lowered || len(call.Qualifier) > 0 || c.Functions.mayDefine(name) || c.silent() {
			return
		}
		hinted := *m
		hinted.Help = cmp.Or(m.Help, c.unknownFunctionHelp(name))
		m = &hinted
	}
	code := c.callCode(name, m.Kind)
	message := usualWording("`"+call.Function.Name+"`", m.Kind, given)
	if code == diag.UncheckedFunction {
		m = &types.Misfit{Help: "mend the seed script, which may define `" + call.Function.Name + "`"}
		message += ", unless the seed script, which cannot be read, says otherwise"
	}
	c.refuse(code, at, message, m)
}

// callCode tells apart the refusals of calls, and how sure they are.
func (c *checker) callCode(name string, kind types.MisfitKind) diag.Code {
	// Any other warehouse may hold functions that the project does not tell of.
	complete := c.Dialect == dialect.DuckDB()
	function := c.Dialect.Function(name)
	isAggregate := function != nil && function.Kind == dialect.Aggregate
	switch {
	case isAggregate && (kind == types.WrongType || kind == types.Doubtful && c.castsNoText()):
		return diag.AggregateType
	case isAggregate && kind == types.Doubtful:
		return diag.MaybeAggregateType
	case kind == types.NoSuchFunction && (!complete || len(dialect.PortableTo(name)) > 0):
		return diag.MaybeUnknownFunction
	case kind == types.WrongCount && c.calls.optional > 0:
		return diag.MaybeArgumentCount
	case kind != types.NoSuchFunction && kind != types.WrongCount:
	case complete && c.Functions != nil && c.Functions.Unreadable:
		return diag.UncheckedFunction
	case kind == types.NoSuchFunction:
		return diag.UnknownFunction
	}
	return misfitCode(kind)
}

func (c *checker) unknownFunctionHelp(name string) string {
	if elsewhere := dialect.PortableTo(name); len(elsewhere) > 0 {
		return "it is a function of " + diag.List(elsewhere, "and")
	}
	var known []string
	for function := range c.Dialect.Functions() {
		known = append(known, function.Name)
	}
	if c.Functions != nil {
		for seeded := range c.Functions.Seeded {
			known = append(known, seeded)
		}
	}
	slices.Sort(known)
	return cmp.Or(diag.DidYouMean(text.Nearest(name, slices.Values(known))),
		"if the warehouse has it, qualify it with its schema, or create it in the seed script")
}
