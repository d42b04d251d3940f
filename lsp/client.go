package lsp

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// client is the editor at the other end. It is safe for concurrent use. Failed
// writes go unreported here because they end the connection.
type client struct {
	conn jsonrpc2.Conn
	// listening ends with the client's input, after which it answers nothing.
	listening context.Context

	tasks      atomic.Int64 // counts those that were given a token
	cancels    sync.Map     // a task's token to its context.CancelFunc
	refreshing sync.Map     // a method to the channel that asks for it
}

// call sends a request and waits for its answer. It must not be used on the
// goroutine that reads messages, nor on the worker.
func (c *client) call(method string, params, result any) error {
	_, err := c.conn.Call(c.listening, method, params, result)
	return err
}

// refresh asks the client to repeat some kind of request. While it has not
// answered, any number of further askings become one.
func (c *client) refresh(method string) {
	stored, running := c.refreshing.LoadOrStore(method, make(chan struct{}, 1))
	wanted := stored.(chan struct{})
	select {
	case wanted <- struct{}{}:
	default:
	}
	if running {
		return
	}
	go func() {
		for {
			select {
			case <-wanted:
				_ = c.call(method, nil, nil) // a client that refuses keeps what it has
			case <-c.listening.Done():
				return
			}
		}
	}()
}

func (c *client) notify(method string, params any) {
	_ = c.conn.Notify(context.Background(), method, params)
}

func (c *client) log(message string) {
	c.notify(protocol.MethodWindowLogMessage, &protocol.LogMessageParams{Type: protocol.MessageTypeError, Message: message})
}

func (c *client) show(kind protocol.MessageType, message string) {
	c.notify(protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{Type: kind, Message: "rocky: " + message})
}

func (c *client) warn(message string) { c.notify(protocol.MethodWindowShowMessage, warning(message)) }

func warning(message string) *protocol.ShowMessageParams {
	return &protocol.ShowMessageParams{Type: protocol.MessageTypeWarning, Message: "rocky: " + message}
}

// contain turns a panic in work into an error, and logs its stack.
func (c *client) contain(what string, work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error in %s: %v", what, cause)
			c.log(fmt.Sprintf("%v\n%s", err, debug.Stack()))
		}
	}()
	return work()
}
