package discovery

import (
	"fmt"
	"slices"
	"strings"
)

// Filter picks sources or tables by one exact value. The zero Filter picks all.
type Filter struct{ Key, Value string }

// ParseFilter reads key=value, or "" for no filter.
func ParseFilter(written string) (Filter, error) {
	key, value, found := strings.Cut(written, "=")
	if written != "" && (!found || key == "") {
		return Filter{}, fmt.Errorf("the filter %q is not key=value; the key is id, table or a component of the schema pattern", written)
	}
	return Filter{key, value}, nil
}

// HasSource reports whether the filter can pick any table of a source.
func (f Filter) HasSource(source *Source) bool {
	switch f.Key {
	case "", "table":
		return true
	case "id":
		return source.ID == f.Value
	}
	return slices.ContainsFunc(source.Components, func(c Component) bool { return c.Name == f.Key && slices.Contains(c.Values, f.Value) })
}

// Has reports whether the filter picks a table.
func (f Filter) Has(source *Source, table string) bool {
	return f.HasSource(source) && (f.Key != "table" || table == f.Value)
}
