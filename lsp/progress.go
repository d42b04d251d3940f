package lsp

import (
	"context"
	"fmt"

	"go.lsp.dev/protocol"
)

// task is work that the user is told is going on.
type task struct {
	title  string
	token  protocol.ProgressToken // the client's own, if it gave one
	cancel context.CancelFunc     // nil if the work cannot be cancelled
}

// startTask shows progress until done is called, once. Neither waits for the client.
func (s *snapshot) startTask(t task) (done func()) {
	c := s.client
	if t.token != nil {
		return c.begin(t)
	} else if !orZero(orZero(s.offered.Window).WorkDoneProgress) {
		return func() {}
	}
	t.token = protocol.String(fmt.Sprint("rocky-", c.tasks.Add(1)))
	finished, done := context.WithCancel(c.listening)
	go func() {
		// A token that the client has not accepted must not be used.
		if c.call(protocol.MethodWindowWorkDoneProgressCreate, &protocol.WorkDoneProgressCreateParams{Token: t.token}, nil) == nil {
			context.AfterFunc(finished, c.begin(t))
		}
	}()
	return done
}

func (c *client) begin(t task) (end func()) {
	if t.cancel != nil {
		c.cancels.Store(t.token, t.cancel)
	}
	c.report(t.token, &protocol.WorkDoneProgressBegin{Kind: "begin", Title: t.title, Cancellable: new(t.cancel != nil)})
	return func() {
		c.cancels.Delete(t.token)
		c.report(t.token, &protocol.WorkDoneProgressEnd{Kind: "end"})
	}
}

func (c *client) report(token protocol.ProgressToken, step any) {
	if value, err := protocol.Marshal(step); err == nil {
		c.notify(protocol.MethodProgress, &protocol.ProgressParams{Token: token, Value: value})
	}
}

func (s *server) cancelTask(params *protocol.WorkDoneProgressCancelParams) {
	if cancel, ok := s.client.cancels.Load(params.Token); ok {
		cancel.(context.CancelFunc)()
	}
}
