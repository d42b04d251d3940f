package engine

import (
	"context"

	"rockygo/engine/internal/adapters"
	"rockygo/engine/internal/warehouse"
	"rockygo/internal/project"
)

// reader is a warehouse that is open for reading.
type reader struct {
	warehouse.Speller
	warehouse.Conn
	err error
}

// readers connects to each adapter once, when it is first needed.
type readers struct {
	engine *Engine
	open   map[*project.Adapter]reader
}

func (e *Engine) newReaders() readers { return readers{e, map[*project.Adapter]reader{}} }

func (rs readers) on(ctx context.Context, adapter *project.Adapter) (reader, error) {
	r, tried := rs.open[adapter]
	if !tried {
		if r.Speller, r.err = adapters.Of(adapter); r.err == nil {
			r.Conn, r.err = rs.engine.openToRead(ctx, adapter)
		}
		rs.open[adapter] = r
	}
	return r, r.err
}

func (rs readers) close() {
	for _, r := range rs.open {
		if r.err == nil {
			rs.engine.disconnect(r.Conn)
		}
	}
}
