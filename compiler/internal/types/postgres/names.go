package postgres

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"rockygo/compiler/internal/diag"
	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
	"rockygo/internal/text"
)

// The keys that are no ordinary type.
const (
	// opaque is a type that we cannot reason about.
	opaque = ""
	// unknown is Postgres's type for a string or NULL that has yet to meet its context.
	unknown = "unknown"
	record  = "record"
)

// The types that rules name.
var (
	untyped  = types.New(unknown, unknown, 0, 0)
	null     = types.New(unknown, "NULL", 0, 0)
	boolean  = named("boolean")
	integer  = named("integer")
	bigint   = named("bigint")
	numeric  = named("numeric")
	textType = types.New("text", "text", 0, 0)
)

// key is the name by which the catalog knows a type.
func key(t *types.Type) string {
	switch {
	case !t.IsKnown():
		return opaque
	case t.Kind() == types.StructKind:
		return record
	case t.Kind() != types.ListKind:
		return t.Kind()
	case key(t.Element()) == opaque:
		return opaque
	}
	return key(t.Element()) + "[]"
}

func keys(operands []types.Operand) []string {
	list := make([]string, len(operands))
	for i, operand := range operands {
		list[i] = key(operand.Type)
	}
	return list
}

var plainTypes sync.Map // key to *types.Type

// named returns the type of a key, with no modifier.
func named(name string) *types.Type {
	known, ok := plainTypes.Load(name)
	if !ok {
		known, _ = plainTypes.LoadOrStore(name, plain(name))
	}
	return known.(*types.Type)
}

func plain(name string) *types.Type {
	if element, ok := strings.CutSuffix(name, "[]"); ok {
		return arrayOf(named(element))
	}
	switch name {
	case opaque:
		return nil
	case record, "int2vector", "oidvector": // of unknown parts, or arrays in some places only
		return types.Foreign(name)
	case "character": // these two names, written bare, mean a length of 1
		return types.New(name, "bpchar", 0, 0)
	case "bit":
		return types.New(name, `"bit"`, 0, 0)
	}
	return types.New(name, name, 0, 0)
}

// arrayOf returns an array's type, which is the same for any number of dimensions.
func arrayOf(element *types.Type) *types.Type {
	switch {
	case element.String() == "":
		return nil
	case element.Kind() == types.ListKind:
		return element
	case element.Kind() == unknown:
		element = textType
	}
	return types.Nested(types.ListKind, strings.TrimSuffix(element.String(), "[]")+"[]", types.Field{Type: element})
}

// recordOf returns the type of an anonymous row, with its fields if all are known.
func recordOf(fields []types.Field) *types.Type {
	if t := types.Nested(types.StructKind, record, fields...); t != nil {
		return t
	}
	return named(record)
}

// serials are the names that only CREATE TABLE takes.
var serials = map[string]string{
	"smallserial": "smallint", "serial2": "smallint", "serial": "integer", "serial4": "integer", "bigserial": "bigint", "serial8": "bigint",
}

var sourceTypes sync.Map // spelling to *types.Type

func (s system) Parse(spelled string) *types.Type {
	if spelled == "" {
		return nil
	}
	if known, ok := sourceTypes.Load(spelled); ok {
		return known.(*types.Type)
	}
	t := s.Of(syntax.ParseType(spelled, s.d))
	if t == nil {
		t = named(serials[strings.ToLower(spelled)])
	}
	if t == nil {
		t = types.Foreign(spelled)
	}
	sourceTypes.Store(spelled, t)
	return t
}

func (s system) Of(name *syntax.TypeName) *types.Type {
	switch {
	case name == nil:
		return nil
	case name.Name == "[]":
		return arrayOf(s.Of(name.Fields[0].Type))
	case strings.HasPrefix(name.Name, "_"):
		return arrayOf(s.Of(&syntax.TypeName{Name: name.Name[1:], Args: name.Args}))
	}
	kind := s.d.TypeName(name.Name)
	if s.category(kind) == pseudoCategory && kind != record {
		return nil
	}
	sizes := make([]int, len(name.Args))
	for i, arg := range name.Args {
		var err error
		if sizes[i], err = strconv.Atoi(arg); err != nil {
			return nil
		}
	}
	if len(sizes) == 0 && name.Unit == "" {
		return named(kind)
	}
	return modified(kind, name.Unit, sizes)
}

// maxPrecision is the most digits of a second that are kept. More may be asked for.
const maxPrecision = 6

// modified returns a type with a length, a precision or an interval's fields.
func modified(kind, unit string, sizes []int) *types.Type {
	sizes = slices.Clone(sizes)
	base, zone := kind, ""
	switch {
	case kind == "numeric" && len(sizes) <= 2:
		sizes = append(sizes, 0)[:2]
		return types.New(kind, "numeric("+strconv.Itoa(sizes[0])+","+strconv.Itoa(sizes[1])+")", sizes[0], sizes[1])
	case len(sizes) > 1:
		return nil
	case kind == "interval":
		if base = strings.TrimSpace(kind + " " + unit); len(sizes) == 0 {
			return types.New(kind, base, 0, 0)
		}
		sizes[0] = min(sizes[0], maxPrecision)
	case strings.HasPrefix(kind, "time"):
		space := strings.IndexByte(kind, ' ')
		base, zone, sizes[0] = kind[:space], kind[space:], min(sizes[0], maxPrecision)
	case !strings.HasPrefix(kind, "character") && !strings.HasPrefix(kind, "bit"):
		return nil
	}
	return types.New(kind, base+"("+strconv.Itoa(sizes[0])+")"+zone, sizes[0], 0)
}

func isInteger(name string) bool { return name == "integer" || name == "bigint" || name == "smallint" }

func isNumber(name string) bool {
	return isInteger(name) || name == "numeric" || name == "double precision" || name == "real"
}

func isTemporal(name string) bool {
	return name == "date" || name == "interval" || strings.HasPrefix(name, "time") && strings.HasSuffix(name, "zone")
}

func nearestField(name string, fields []string) string {
	if nearest := text.Nearest(name, slices.Values(fields)); nearest != "" {
		return diag.DidYouMean(nearest)
	}
	return "it has " + diag.List(fields, "and")
}
