package engine

import (
	"context"
	"sync"

	"rockygo/engine/internal/warehouse"
	"rockygo/internal/project"
	"rockygo/internal/store"
)

// session is what runs that go on side by side in one process must share: the lock
// that one of them would otherwise hold, and each warehouse, as DuckDB opens a file only once.
type session struct {
	owner *Engine // which has no session, and so really connects

	mu    sync.Mutex
	conns map[string]warehouse.Conn
	locks map[string]func() // how to release each, by the state file's path
	// creating keeps two transactions from creating one schema, which would conflict.
	creating sync.Mutex
}

func newSession(owner *Engine) *session {
	return &session{owner: owner, conns: map[string]warehouse.Conn{}, locks: map[string]func(){}}
}

// member returns a copy of an engine whose runs may overlap with the other members'.
func (s *session) member(e *Engine) *Engine {
	member := *e
	member.shared, member.options.Progress = s, nil
	return &member
}

func (s *session) end() {
	for _, conn := range s.conns {
		s.owner.disconnect(conn)
	}
	for _, release := range s.locks {
		release()
	}
}

func (s *session) connect(ctx context.Context, adapter *project.Adapter) (warehouse.Conn, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := adapter.Connection()
	if adapter.Type != "duckdb" || adapter.InMemory() {
		key = adapter.Name // two may differ in their credentials
	}
	if s.conns[key] == nil {
		conn, err := s.owner.connect(ctx, adapter, warehouse.ReadWrite)
		if err != nil {
			return nil, err
		}
		s.conns[key] = conn
	}
	return s.conns[key], nil
}

// lock keeps other runs off the state file. In a session it is held to the session's end.
func (e *Engine) lock(ctx context.Context, runID string) (release func(), err error) {
	path, s := e.options.Project.State.State, e.shared
	if s == nil {
		return store.Lock(ctx, path, "rocky run "+runID)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.locks[path] == nil {
		if release, err = store.Lock(ctx, path, "rocky run --dag "+runID); err != nil {
			return nil, err
		}
		s.locks[path] = release
	}
	return func() {}, nil
}
