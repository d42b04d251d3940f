package engine

import (
	"context"

	"rockygo/engine/internal/adapters"
	"rockygo/engine/internal/warehouse"
	"rockygo/internal/project"
)

func (e *Engine) connect(ctx context.Context, adapter *project.Adapter, access warehouse.Access) (warehouse.Conn, error) {
	if e.shared != nil {
		return e.shared.connect(ctx, adapter)
	}
	house, err := adapters.Of(adapter)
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

// holding does some work while no other run may write a table, where the warehouse can see to that.
func (x *execution) holding(ctx context.Context, table warehouse.Name, work func() error) error {
	if locker, ok := x.conn.(warehouse.Locker); ok {
		release, err := locker.Lock(ctx, table)
		if err != nil {
			return err
		}
		defer release()
	}
	return work()
}
