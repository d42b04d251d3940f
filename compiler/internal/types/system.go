package types

import "rockygo/compiler/internal/syntax"

// System is one engine's rules of typing. Each method gives a nil type rather
// than guess, and a Misfit only if the engine is certain to refuse.
type System interface {
	// Parse reads a source column's type. One that the engine does not define,
	// such as a user's own, keeps its spelling and takes part in no rule.
	Parse(spelling string) *Type
	// Of returns the type that a written name means.
	Of(name *syntax.TypeName) *Type
	// Basic returns the engine's form of a type that every engine has.
	Basic(Basic) *Type
	ListOf(element *Type) *Type
	// RecordOf returns the type of a whole row.
	RecordOf(fields []Field) *Type

	Literal(x *syntax.Literal) Operand
	// Niladic types a function that is called without parentheses, such as current_date.
	Niladic(word string) (t *Type, exists bool)
	// Settle returns the type that a value has once it is a column of a table or subquery.
	Settle(t *Type) *Type

	// Call types a function, or an operator by its symbol or lower-case word. The
	// words are like, ilike, glob and similar (a third operand is the ESCAPE), and
	// "in" without parentheses. f(*) has no arguments.
	Call(name string, args []Operand) (*Type, *Misfit)
	// Nulls says when such a call is certain not to give NULL.
	Nulls(name string, args []Operand) NullRule
	// Lambda types the parameters of the lambda among a call's arguments.
	Lambda(name string, args []Operand) []*Type
	// Table types a call in FROM. columns is nil if they are not known.
	Table(name string, args []Operand) (columns []Field, misfit *Misfit)
	// Compare judges the operands of =, <, IN, BETWEEN and their like.
	Compare(op string, left, right Operand) *Misfit
	// Condition judges an operand of WHERE, AND, CASE WHEN and their like.
	Condition(x Operand) *Misfit
	// Cast judges a cast. safe is true if it cannot fail on any value.
	Cast(from Operand, to *Type) (safe bool, misfit *Misfit)
	// Common returns the type in which values meet, as in CASE or VALUES.
	Common(operands ...Operand) (*Type, *Misfit)
	// Union returns the type of a column of a set operation.
	Union(left, right *Type) (*Type, *Misfit)
	// Subscript types t[key], and Slice t[from:to].
	Subscript(t *Type, key Operand) (*Type, *Misfit)
	Slice(t *Type) (*Type, *Misfit)
	// Field types (t).name.
	Field(t *Type, name string) (*Type, *Misfit)
}

// Refiner is a System with a say in two types that the checker otherwise decides.
type Refiner interface {
	// Converted types a cast or a typed literal, which may differ from the type that it names.
	Converted(x *syntax.Cast) *Type
	// Truth types a comparison or a logical operator, by its symbol or lower-case word.
	Truth(op string, operands []Operand) *Type
}

// Operand is a value as the typing rules see it. A string or integer literal
// adapts to its surroundings, so it is told apart from a column of its type.
type Operand struct {
	Type *Type // of a lambda, its body's
	// X is the expression as written, or nil.
	X       syntax.Expr
	Text    string // a literal's digits or content
	Name    string // the name of a named argument
	Literal bool
	// Sorted marks the keys of WITHIN GROUP, which follow a call's own arguments.
	Sorted bool
	// Varies marks an argument, of several, that is certain not to be a constant.
	Varies bool
	// Each marks a compared operand that stands for each row of a subquery or element of a list.
	Each bool
	// Current marks the lambda whose parameters are asked for, and Checked one whose body has been typed.
	Current, Checked bool
}

// NullRule says when a call's result is certain not to be NULL.
type NullRule uint8

// The rules.
const (
	MayBeNull NullRule = iota
	// NeverNull holds whatever the arguments are.
	NeverNull
	// NullIfAnyIs holds when no argument is NULL.
	NullIfAnyIs
	// NullIfAllAre holds when some argument is not NULL.
	NullIfAllAre
	// NullIfFirstIs holds when the first argument is not NULL.
	NullIfFirstIs
	// NullIfEmpty holds for an aggregate or window function that sees at least
	// one row, when no argument is NULL.
	NullIfEmpty
)

// Basic names a type that every engine has.
type Basic uint8

// The basic types.
const (
	BasicBoolean Basic = iota
	BasicBigInt
	BasicText
	// BasicNull is the type of the literal NULL.
	BasicNull
)

// Misfit says why an engine refuses some operands.
type Misfit struct {
	Kind MisfitKind
	// Reason, if set, replaces the usual wording of the kind. It is a whole message.
	Reason string
	// Help is the way out, such as the signatures that do exist.
	Help string
	// At, if set, is the operand to blame rather than the whole construct.
	At syntax.Expr
	// Argument, if set, is the name of a named argument to blame.
	Argument string
}

// MisfitKind tells apart the refusals that have different codes.
type MisfitKind uint8

// The kinds of misfit.
const (
	WrongType MisfitKind = iota
	WrongCount
	NoSuchFunction
	// TextWithNumber and DateWithNumber are comparisons.
	TextWithNumber
	DateWithNumber
	// Doubtful marks a comparison or a sum that the engine may accept, and
	// that then fails on any value that is no number.
	Doubtful
	// Futile marks a cast that the engine accepts and that fails on every value but NULL.
	Futile
	// Outdated marks a spelling that the engine accepts only if it is set to.
	Outdated
)

// Refuses reports whether the engine gives up, so that there is no value to type.
func (m *Misfit) Refuses() bool { return m != nil && m.Kind < Doubtful }
