package ingest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"rockygo/engine/internal/tabular"
	"rockygo/engine/internal/warehouse"
)

// planTable gives a new table every column of every file, in a type that holds all their values.
func (l *load) planTable(ctx context.Context) error {
	if l.exists {
		return nil
	}
	var fields []field
	index := map[string]int{}
	for _, s := range l.sources {
		for _, f := range s.fields {
			if i, seen := index[l.conn.Fold(f.name)]; seen {
				fields[i] = fields[i].join(f)
			} else {
				index[l.conn.Fold(f.name)], fields = len(fields), append(fields, f)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.Types)) {
		if i, found := index[l.conn.Fold(name)]; found {
			fields[i].declared, fields[i].note = l.resolveType(ctx, l.Types[name]), ""
		} else if l.TypesAt != "" {
			return fmt.Errorf("%s: [column_types] names %s, but the columns of %s are %s", l.TypesAt, name, l.Files[0].Path, names(fields))
		}
	}
	for _, f := range fields {
		if f.note != "" {
			l.Warn(f.note)
		}
		l.columns = append(l.columns, warehouse.Column{Name: f.name, Type: cmp.Or(f.declared, l.importer.TypeFor(f.holds)), Nullable: true})
	}
	return nil
}

func (f field) join(other field) field {
	if f.declared != other.declared {
		f.declared = ""
	}
	f.holds, f.note = f.holds.Join(other.holds), cmp.Or(f.note, other.note)
	return f
}

func names(fields []field) string {
	all := make([]string, len(fields))
	for i, f := range fields {
		all[i] = f.name
	}
	return strings.Join(all, ", ")
}

// resolveType asks what the warehouse means by a type, such as the scale of a bare DECIMAL.
// One that it does not know is left as written, for a hook may yet create it.
func (l *load) resolveType(ctx context.Context, written string) string {
	if columns, err := l.conn.Columns(ctx, "SELECT CAST(NULL AS "+written+") AS x"); err == nil && len(columns) == 1 {
		return cmp.Or(columns[0].Type, written)
	}
	return written
}

// fit matches a file's columns to the table's by name, and reads its values in their types.
func (l *load) fit(ctx context.Context, s *source) (_ warehouse.Source, err error) {
	fitted := warehouse.Source{Path: s.path}
	if l.isPositional(s) && len(s.fields) != len(l.columns) {
		return fitted, fmt.Errorf("%s has no header and %d columns, but %s has %d", s.path, len(s.fields), l.Target, len(l.columns))
	}
	unfilled := make(map[string]warehouse.Column, len(l.columns))
	for _, column := range l.columns {
		unfilled[l.conn.Fold(column.Name)] = column
	}
	var types []tabular.Type
	for _, f := range s.fields {
		column, found := unfilled[l.conn.Fold(f.name)]
		switch {
		case !found:
			return fitted, fmt.Errorf("%s has the column %s, and %s does not; add it to the table, or drop the table to have it made anew", s.path, f.name, l.Target)
		case !column.Nullable && f.nullable:
			return fitted, fmt.Errorf("%s: column %s has no value, and is NOT NULL in %s", s.place(f.nullLine), f.name, l.Target)
		}
		delete(unfilled, l.conn.Fold(f.name))
		fitted.Columns, types = append(fitted.Columns, column), append(types, tabular.TypeNamed(column.Type))
	}
	for _, column := range l.columns {
		if _, lacks := unfilled[l.conn.Fold(column.Name)]; lacks {
			l.Warn(fmt.Sprintf("%s has no column %s, so in its rows of %s that is NULL or the default", s.path, column.Name, l.Target))
		}
	}
	if s.text != nil {
		l.warnOfLosses(s, types)
		fitted.Rows, err = s.text.Rows(ctx, types)
	} else if s.converted != nil {
		fitted.Rows, err = s.converted, s.requireRoom(fitted.Columns, types)
	}
	return fitted, err
}

// warnOfLosses is silent about a column whose type the user has asked for.
func (l *load) warnOfLosses(s *source, types []tabular.Type) {
	for i, t := range types {
		if loss := s.text.Loss(i, t); loss != "" && l.askedType(s.fields[i].name) == "" {
			l.Warn(loss)
		}
	}
}

func (l *load) askedType(column string) string {
	for name, written := range l.Types {
		if strings.EqualFold(name, column) {
			return written
		}
	}
	return ""
}

func (s *source) place(line int) string {
	if line == 0 {
		return s.path
	}
	return fmt.Sprintf("%s:%d", s.path, line)
}
