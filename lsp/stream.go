package lsp

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

const maxMessageSize = 64 << 20

// stream frames messages. Unlike the library's, it bounds their size, and it
// answers one that is too large or is not JSON and then carries on.
type stream struct {
	in     *bufio.Reader
	closed atomic.Bool
	ended  func() // told when there is no more input

	mu         sync.Mutex
	out        io.Writer
	unanswered int       // requests read and not yet responded to
	broken     bool      // a write has failed, so no more will be
	wrote      sync.Cond // on mu
}

func newStream(in io.Reader, out io.Writer, ended func()) *stream {
	s := &stream{in: bufio.NewReader(in), out: out, ended: ended}
	s.wrote.L = &s.mu
	return s
}

// Close makes the next Read the end. The underlying streams are the caller's.
func (s *stream) Close() error {
	s.closed.Store(true)
	return nil
}

// Read holds back the end of input until every request has its response, since
// the library sends nothing after that.
func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	message, size, err := s.next(ctx)
	if err != nil {
		s.ended()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, isRequest := message.(*jsonrpc2.Call); isRequest {
		s.unanswered++
	}
	for err != nil && s.unanswered > 0 && !s.broken {
		s.wrote.Wait()
	}
	return message, size, err
}

func (s *stream) next(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for !s.closed.Load() {
		size, err := s.readHeader()
		if err != nil {
			return nil, 0, err
		}
		if size > maxMessageSize {
			if err := s.skipOversized(ctx, size); err != nil {
				return nil, 0, err
			}
			continue
		}
		body := make([]byte, size)
		if _, err := io.ReadFull(s.in, body); err != nil {
			return nil, 0, fmt.Errorf("reading a message: %w", err)
		}
		message, err := jsonrpc2.DecodeMessage(body)
		if err == nil {
			return message, size, nil
		}
		s.refuse(ctx, err)
	}
	return nil, 0, io.EOF
}

func (s *stream) readHeader() (size int64, err error) {
	size = -1
	for {
		raw, err := s.in.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			return 0, errors.New("a message header is too long")
		} else if err != nil {
			return 0, err
		}
		line := strings.TrimSpace(string(raw))
		name, value, isField := strings.Cut(line, ":")
		switch {
		case line == "" && size >= 0:
			return size, nil
		case !isField:
			return 0, fmt.Errorf("expected a Content-Length header, found %.40q", line)
		case strings.EqualFold(name, "Content-Length"):
			if size, err = strconv.ParseInt(strings.TrimSpace(value), 10, 64); err != nil || size < 0 {
				return 0, fmt.Errorf("the header %.40q gives no length", line)
			}
		}
	}
}

func (s *stream) skipOversized(ctx context.Context, size int64) error {
	reason := fmt.Sprintf("a message of %d bytes is over the limit of %d MB and was dropped", size, maxMessageSize>>20)
	s.refuse(ctx, jsonrpc2.NewError(jsonrpc2.InvalidRequest, reason))
	if params, err := protocol.Marshal(warning(reason + "; if it was an edit, close the file and open it again")); err == nil {
		_, _ = s.Write(ctx, jsonrpc2.NewNotification(protocol.MethodWindowShowMessage, params))
	}
	_, err := io.CopyN(io.Discard, s.in, size)
	return err
}

// refuse answers a message whose id is unknown.
func (s *stream) refuse(ctx context.Context, reason error) {
	_, _ = s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, reason))
}

func (s *stream) Write(ctx context.Context, message jsonrpc2.Message) (int64, error) {
	body := jsonrpc2.AppendMessage(nil, message)
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.wrote.Broadcast()
	n, err := 0, ctx.Err()
	if err == nil {
		n, err = fmt.Fprintf(s.out, "Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	s.broken = s.broken || err != nil
	if s.unanswered > 0 && answersRequest(body) {
		s.unanswered--
	}
	return int64(n), err
}

// answersRequest goes by the bytes because the library's own messages have
// types that it does not export.
func answersRequest(body []byte) bool {
	message, _ := jsonrpc2.DecodeMessage(body)
	response, ok := message.(*jsonrpc2.Response)
	return ok && response.ID().IsValid()
}

// codec encodes the protocol's union types, which plain JSON encoding cannot.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }
