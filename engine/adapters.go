package engine

import (
	"context"
	"fmt"
	"time"

	"rockygo/engine/internal/duckdb"
	"rockygo/engine/internal/warehouse"
	"rockygo/internal/project"
)

// warehouseOf is the one place that knows the adapter types. With no adapter,
// statements are spelled for DuckDB.
func warehouseOf(adapter *project.Adapter) (warehouse.Warehouse, error) {
	if adapter == nil {
		return duckdb.Database{}, nil
	}
	if open := warehouses[adapter.Type]; open != nil {
		return open(adapter), nil
	}
	return nil, fmt.Errorf("adapter %s is of type %s, which is not supported by this release: it works with duckdb only",
		adapter.Name, adapter.Type)
}

// warehouses holds each type of adapter that can be run on.
var warehouses = map[string]func(*project.Adapter) warehouse.Warehouse{
	"duckdb": func(adapter *project.Adapter) warehouse.Warehouse { return duckDBOf(adapter) },
}

func duckDBOf(adapter *project.Adapter) duckdb.Database {
	database := duckdb.Database{StorageVersion: adapter.Extra.StorageVersion}
	database.Catalog, _ = adapter.Defaults()
	if !adapter.InMemory() {
		database.Path = adapter.Path
	}
	if adapter.TimeoutSecs != nil {
		database.Timeout = time.Duration(*adapter.TimeoutSecs) * time.Second
	}
	return database
}

func (e *Engine) connect(ctx context.Context, adapter *project.Adapter, access warehouse.Access) (warehouse.Conn, error) {
	if e.shared != nil {
		return e.shared.connect(ctx, adapter)
	}
	house, err := warehouseOf(adapter)
	if err != nil {
		return nil, err
	}
	if err := adapter.Ready(); err != nil {
		return nil, err
	}
	if adapter.InMemory() {
		e.warn("adapter %s has no path, so its database starts empty and is gone when this command ends", adapter.Name)
	}
	return house.Connect(ctx, access)
}

// disconnect only warns of a failure, since every write has been committed.
func (e *Engine) disconnect(conn warehouse.Conn) {
	if e.shared != nil {
		return
	}
	if err := conn.Close(); err != nil {
		e.warn("closing the warehouse: %v", err)
	}
}
