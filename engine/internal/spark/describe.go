package spark

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"rockygo/engine/internal/warehouse"
)

// words returns one column of a listing, sorted.
func (c *conn) words(ctx context.Context, listing string, column int) (words []string, _ error) {
	table, err := c.execute(ctx, asConfigured, listing)
	for _, row := range table {
		words = append(words, textOf(row[column]))
	}
	slices.Sort(words)
	return words, err
}

func (c *conn) Schemas(ctx context.Context, catalog string) ([]string, error) {
	schemas, err := c.words(ctx, "SHOW NAMESPACES IN "+c.Identifier(cmp.Or(catalog, c.catalog)), 0)
	for i, name := range schemas {
		if strings.HasPrefix(name, "`") {
			schemas[i] = strings.ReplaceAll(name[1:len(name)-1], "``", "`")
		}
	}
	slices.Sort(schemas)
	return schemas, err
}

func (c *conn) Relations(ctx context.Context, schema warehouse.Schema) (all []warehouse.Relation, err error) {
	schemas := []string{schema.Name}
	if schema.Name == "" {
		if schemas, err = c.Schemas(ctx, schema.Catalog); err != nil {
			return nil, err
		}
	}
	for _, name := range schemas {
		some, err := c.relationsOf(ctx, warehouse.Schema{Catalog: cmp.Or(schema.Catalog, c.catalog), Name: name})
		if err != nil && !errors.Is(err, warehouse.ErrNotFound) {
			return nil, err
		}
		all = append(all, some...)
	}
	return all, nil
}

var hasNoViews = pattern(`^(MISSING_CATALOG_ABILITY|UNSUPPORTED_FEATURE)\.`)

func (c *conn) relationsOf(ctx context.Context, schema warehouse.Schema) (all []warehouse.Relation, _ error) {
	tables, err := c.words(ctx, "SHOW TABLES IN "+c.schema(schema), 1)
	if err != nil {
		return nil, err
	}
	views, err := c.words(ctx, "SHOW VIEWS IN "+c.schema(schema), 1)
	if err != nil && !hasClass(err, hasNoViews()) {
		return nil, err
	}
	// Some catalogs count their views among their tables.
	for _, table := range slices.Compact(slices.Sorted(slices.Values(append(tables, views...)))) {
		kind := warehouse.Table
		if _, isView := slices.BinarySearch(views, table); isView {
			kind = warehouse.View
		}
		all = append(all, warehouse.Relation{Name: warehouse.Name{Catalog: schema.Catalog, Schema: schema.Name, Table: table}, Kind: kind})
	}
	return all, nil
}

// Describe asks about several relations side by side, as Spark has no listing of columns.
func (c *conn) Describe(ctx context.Context, names []warehouse.Name) ([]warehouse.Description, error) {
	all := make([]warehouse.Description, len(names))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for i, name := range names {
		name.Catalog = cmp.Or(name.Catalog, c.catalog)
		group.Go(func() error {
			table, err := c.execute(ctx, asConfigured, "DESCRIBE TABLE EXTENDED "+c.Relation(name))
			switch {
			case err == nil:
				all[i] = descriptionOf(name, table)
			case errors.Is(err, warehouse.ErrNotFound):
				all[i] = warehouse.Description{Name: name, Err: warehouse.NotFound(errors.New(name.String() + " does not exist"))}
			case isRefusal(err) && !errors.Is(err, warehouse.ErrTransient):
				all[i] = warehouse.Description{Name: name, Err: err}
			default:
				return err
			}
			return nil
		})
	}
	return all, group.Wait()
}

// descriptionOf reads the columns, and then the sections that follow them, each under a heading with no type.
func descriptionOf(name warehouse.Name, table [][]any) warehouse.Description {
	d, inColumns := warehouse.Description{Name: name, Kind: warehouse.Table}, true
	for _, row := range table {
		key, value := textOf(row[0]), textOf(row[1])
		if inColumns = inColumns && value != ""; inColumns {
			d.Columns = append(d.Columns, warehouse.Column{Name: key, Type: value, Nullable: true})
		} else if key == "Type" && value == "VIEW" || key == "# Detailed View Information" {
			d.Kind = warehouse.View
		}
	}
	return d
}

func (c *conn) Columns(ctx context.Context, query string) (columns []warehouse.Column, _ error) {
	table, err := c.execute(ctx, asConfigured, "DESCRIBE QUERY "+enclosed(query))
	for _, row := range table {
		columns = append(columns, warehouse.Column{Name: textOf(row[0]), Type: strings.TrimPrefix(textOf(row[1]), "void"), Nullable: true})
	}
	return columns, err
}
