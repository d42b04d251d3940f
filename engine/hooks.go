package engine

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"rockygo/engine/internal/hook"
	"rockygo/internal/project"
	"rockygo/internal/text"
)

// Hooks is what a project tells of its events. It holds no secret.
type Hooks struct {
	Commands []CommandHook
	Webhooks []Webhook
}

// CommandHook is a shell command that fires on an event.
type CommandHook struct {
	Event     string   `json:"event"`
	Command   string   `json:"command"`
	TimeoutMS int64    `json:"timeout_ms"`
	OnFailure string   `json:"on_failure"`
	EnvKeys   []string `json:"env_keys"`
}

// Webhook is a request that is sent on an event. Origin is its URL without the path.
type Webhook struct {
	Event      string   `json:"event"`
	Method     string   `json:"method"`
	Origin     string   `json:"origin"`
	Preset     string   `json:"preset,omitempty"`
	TimeoutMS  int64    `json:"timeout_ms"`
	RetryCount int      `json:"retry_count"`
	Async      bool     `json:"async"`
	Signed     bool     `json:"signed"`
	OnFailure  string   `json:"on_failure"`
	HeaderKeys []string `json:"header_keys"`
}

// Hooks lists the project's hooks in file order, and warns of what is wrong with them.
func (e *Engine) Hooks() Hooks {
	set, list := hook.New(e.config, e.log), Hooks{[]CommandHook{}, []Webhook{}}
	keys := func(m map[string]string) []string { return append([]string{}, slices.Sorted(maps.Keys(m))...) }
	for _, c := range e.config.Hooks.Commands {
		list.Commands = append(list.Commands, CommandHook{c.Event, set.Redact(c.Command), c.TimeoutMS, c.OnFailure, keys(c.Env)})
	}
	for _, w := range e.config.Hooks.Webhooks {
		list.Webhooks = append(list.Webhooks, Webhook{
			w.Event, hook.Method(w.Method), e.redact(hook.Origin(w.URL)), w.Preset, w.TimeoutMS, w.RetryCount, w.Async, w.Secret.IsSet(), w.OnFailure, keys(w.Headers),
		})
	}
	return list
}

// WebhookProblems lists the settings of a config's webhooks that will not do what they say.
func WebhookProblems(config *project.Config) []*project.Problem {
	return hook.New(config, func(slog.Level, string) {}).Doubts()
}

// HookTrial is what came of firing an event's hooks outside a run.
type HookTrial struct {
	Hooks int
	// Abort is the failure that would have ended a run, or "".
	Abort string
}

// TryHooks really fires the hooks of an event, such as on_model_error, with a made-up payload.
func (e *Engine) TryHooks(ctx context.Context, event string) (HookTrial, error) {
	if known := project.HookEvents(); !slices.Contains(known, event) {
		if nearest := text.Nearest(hook.KindOf(event).Key(), slices.Values(known)); nearest != "" {
			return HookTrial{}, fmt.Errorf("there is no event %q; did you mean %s?", event, nearest)
		}
		return HookTrial{}, fmt.Errorf("there is no event %q; the events are %s", event, strings.Join(known, ", "))
	}
	pipeline := "example"
	if len(e.config.Pipelines) > 0 {
		pipeline = e.config.Pipelines[0].Name
	}
	set, kind := hook.New(e.config, e.log), hook.KindOf(event)
	defer set.Wait()
	trial := HookTrial{Hooks: set.Count(kind)}
	if err := set.Fire(ctx, hook.Example(kind, pipeline)); err != nil {
		trial.Abort = err.Error()
	}
	return trial, ctx.Err()
}

func (e *Engine) log(level slog.Level, message string) {
	e.options.Log.Log(context.Background(), level, message)
}

// refuseHooks turns a request away if it asks for that and the config has any hook.
func (e *Engine) refuseHooks(request Request) error {
	var places []string
	for _, c := range e.config.Hooks.Commands {
		places = append(places, fmt.Sprintf("\n%s: [hook.%s]", e.config.Where("hook", c.Event), c.Event))
	}
	for _, w := range e.config.Hooks.Webhooks {
		places = append(places, fmt.Sprintf("\n%s: [hook.webhooks.%s]", e.config.Where("hook", "webhooks", w.Event), w.Event))
	}
	if !request.RefuseHooks || places == nil {
		return nil
	}
	return fmt.Errorf("--refuse-hooks is given and the config has hooks, so nothing was run:%s", strings.Join(slices.Compact(places), ""))
}
