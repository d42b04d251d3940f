// Package hook tells commands and webhooks of the events of a run.
//
// An event reaches a hook as data: JSON on a command's standard input, or a
// request's body. It is never part of a command's text, a URL or a header. No
// message holds a secret, which the path of a URL and the value of a header are
// taken to be, and nothing is written to this process's standard output.
package hook

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"strconv"
	"strings"
	"sync"
	"time"

	"rockygo/internal/project"
	"rockygo/internal/text"
)

// Set is the hooks of a project. It is safe for concurrent use.
type Set struct {
	config  *project.Config
	log     func(slog.Level, string)
	byEvent map[Kind][]*hook
	secrets *strings.Replacer
	doubts  []*project.Problem
	pending sync.WaitGroup
	slots   chan struct{} // one for each async delivery under way
}

// hook is a command or a webhook.
type hook struct {
	name      string // where it is written, and what it is
	onFailure string
	async     bool
	// deliver returns whatever the hook printed.
	deliver func(context.Context, Event) (output string, err error)
}

const (
	// deliveryLimit bounds a webhook's attempts and pauses, and its wait for a slot.
	deliveryLimit = 120 * time.Second
	asyncAtOnce   = 16
)

// New reads a project's hooks, and warns of what is wrong with them. A hook
// that cannot work also fails each time it fires.
func New(config *project.Config, log func(slog.Level, string)) *Set {
	s := &Set{config: config, log: log, byEvent: map[Kind][]*hook{}, secrets: secretsOf(config.Hooks.Webhooks), slots: make(chan struct{}, asyncAtOnce)}
	for _, problem := range config.UnknownHookEvents() {
		s.say(slog.LevelWarn, "%v", problem)
	}
	seen := map[string]int{}
	place := func(keys ...string) text.Location {
		list := strings.Join(keys, ".")
		seen[list]++
		return config.Where(append(keys, strconv.Itoa(seen[list]-1))...)
	}
	for _, c := range config.Hooks.Commands {
		s.add(c.Event, &hook{name: place("hook", c.Event).String() + ": the " + c.Event + " command", onFailure: c.OnFailure, deliver: command(c).run})
	}
	for _, settings := range config.Hooks.Webhooks {
		w, doubts := newWebhook(settings)
		at, what := place("hook", "webhooks", settings.Event), "the "+settings.Event+" webhook"
		name := at.String() + ": " + what
		for _, doubt := range doubts {
			s.say(slog.LevelWarn, "%s: %s", name, doubt)
			s.doubts = append(s.doubts, &project.Problem{At: at, Code: "V059", Field: "hook.webhooks." + settings.Event, Message: s.Redact(what + ": " + doubt)})
		}
		s.add(settings.Event, &hook{name: name, onFailure: settings.OnFailure, async: settings.Async, deliver: w.deliver})
	}
	return s
}

// Doubts lists the settings of webhooks that will not do what they say.
func (s *Set) Doubts() []*project.Problem { return s.doubts }

func (s *Set) add(key string, h *hook) { s.byEvent[KindOf(key)] = append(s.byEvent[KindOf(key)], h) }

// Count says how many hooks an event has.
func (s *Set) Count(kind Kind) int { return len(s.byEvent[kind]) }

// Fire tells each of an event's hooks in turn, commands first. It returns an
// error, and tells no more of them, if one fails whose on_failure is abort.
// Cancelling ctx stops a hook that is not async, which is no failure of it.
func (s *Set) Fire(ctx context.Context, e Event) error {
	if s.Count(e.Kind) == 0 {
		return nil
	}
	e = e.stamped(s.config.Redact)
	for _, h := range s.byEvent[e.Kind] {
		if ended(ctx) {
			break
		}
		if h.async {
			s.pending.Go(func() { s.tellLater(context.WithoutCancel(ctx), h, e) })
			continue
		}
		output, err := h.deliver(ctx, e)
		if ended(ctx) {
			break
		}
		if err := s.judge(h, e, output, err); err != nil {
			return err
		}
	}
	return nil
}

func ended(ctx context.Context) bool { return ctx.Err() != nil }

func (s *Set) tellLater(ctx context.Context, h *hook, e Event) {
	ctx, cancel := context.WithTimeout(ctx, deliveryLimit)
	defer cancel()
	s.slots <- struct{}{} // those ahead in the queue have earlier deadlines
	defer func() { <-s.slots }()
	output, err := h.deliver(ctx, e)
	_ = s.judge(h, e, output, err) // an async hook cannot abort
}

// judge applies on_failure.
func (s *Set) judge(h *hook, e Event, output string, err error) error {
	name := h.name
	if subject := e.subject(); subject != "" {
		name += " for " + subject
	}
	if output != "" {
		output = "\n" + output
	}
	switch {
	case err == nil && output != "":
		s.say(slog.LevelInfo, "%s printed:%s", name, output)
	case err == nil || h.onFailure == "ignore":
	case h.onFailure == "abort" && !h.async:
		return errors.New(s.Redact(fmt.Sprintf("%s failed, and its on_failure is abort: %v%s", name, err, output)))
	default:
		s.say(slog.LevelWarn, "%s failed: %v%s", name, err, output)
	}
	return nil
}

// Wait returns when every async delivery has ended.
func (s *Set) Wait() { s.pending.Wait() }

// Redact takes the project's secrets, and those of its webhooks, out of some text.
func (s *Set) Redact(text string) string { return s.secrets.Replace(s.config.Redact(text)) }

func (s *Set) say(level slog.Level, format string, args ...any) {
	s.log(level, s.Redact(fmt.Sprintf(format, args...)))
}

func milliseconds(n int64) time.Duration {
	return time.Duration(min(n, int64(math.MaxInt64/time.Millisecond))) * time.Millisecond
}
