package lsp

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"rockygo/internal/project"
)

// The names have a part of their own, since a client may register each as a command of the editor.
const (
	commandApplyEdit = "rocky.lsp.applyEdit"
	commandWarm      = "rocky.lsp.warmSchemaCache"
)

func announceCommands(c *protocol.ServerCapabilities, _ features) {
	c.ExecuteCommandProvider.Commands = []string{commandApplyEdit, commandWarm}
	c.ExecuteCommandProvider.WorkDoneProgress = new(true)
}

func command(title, name string, argument any) (protocol.Command, error) {
	encoded, err := protocol.Marshal(argument)
	return protocol.Command{Title: title, Command: name, Arguments: []protocol.LSPAny{encoded}}, err
}

func executeCommand(ctx context.Context, snap *snapshot, params *protocol.ExecuteCommandParams) (any, error) {
	switch {
	case params.Command != commandApplyEdit && params.Command != commandWarm:
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "there is no command %q", params.Command)
	case len(params.Arguments) != 1:
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%s takes one argument", params.Command)
	case params.Command == commandApplyEdit:
		return request(applyEdit)(ctx, snap, params.Arguments[0])
	}
	file, err := decode[uri.URI](params.Arguments[0])
	if err != nil {
		return nil, err
	}
	return warmSchemaCache(ctx, snap, *file, params.WorkDoneToken)
}

func applyEdit(_ context.Context, snap *snapshot, edit *protocol.WorkspaceEdit) (any, error) {
	var result protocol.ApplyWorkspaceEditResult
	if err := snap.client.call(protocol.MethodWorkspaceApplyEdit, &protocol.ApplyWorkspaceEditParams{Edit: *edit}, &result); err != nil {
		return nil, err
	} else if !result.Applied {
		return nil, requestFailed("the edit was not applied: " + cmp.Or(orZero(result.FailureReason), "the editor gave no reason"))
	}
	return nil, nil
}

type outcome struct {
	OK      bool   `json:"ok"`
	Message string `json:"message"`
}

// warmSchemaCache shows its failure and does not return it, since some clients
// only log the error of a command. The watcher sees the new cache.
func warmSchemaCache(ctx context.Context, snap *snapshot, file uri.URI, token protocol.ProgressToken) (*outcome, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(snap.client.listening, cancel)()
	defer snap.startTask(task{title: "Warming the schema cache", token: token, cancel: cancel})()

	result, kind := &outcome{true, "the schema cache is up to date"}, protocol.MessageTypeInfo
	if err := discoverSchemas(ctx, snap.viewAround(file)); ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		result, kind = &outcome{false, "cannot warm the schema cache: " + err.Error()}, protocol.MessageTypeError
	}
	snap.client.show(kind, result.Message)
	return result, nil
}

func discoverSchemas(ctx context.Context, v *view) error {
	if v == nil || v.config == nil {
		return errors.New("it needs a " + project.ConfigName + " that loads")
	}
	pipelines := v.discoverable()
	if pipelines == nil {
		return errors.New("no replication or transformation pipeline serves these models")
	}
	rocky, err := findRocky()
	if err != nil {
		return err
	}
	var failures []error
	for _, pipeline := range pipelines {
		if err := runRocky(ctx, rocky, v.root, "discover", "--with-schemas", "--pipeline="+pipeline, "--output=table"); err != nil {
			failures = append(failures, fmt.Errorf("pipeline %s: %s", pipeline, v.config.Redact(err.Error())))
		}
	}
	return errors.Join(failures...)
}

// discoverable names the pipelines on the connections that the models are
// checked against. Another environment's warehouse is left alone.
func (v *view) discoverable() (names []string) {
	if v.config == nil {
		return nil
	}
	for _, p := range v.config.Pipelines {
		serves := func(t *tree) bool { return t.files.Adapter != nil && t.files.Adapter.Name == p.Target.Adapter }
		if (p.Type == project.ReplicationPipeline || p.Type == project.TransformationPipeline) && slices.ContainsFunc(v.loaded(), serves) {
			names = append(names, p.Name)
		}
	}
	return names
}

// findRocky prefers the program beside the server, which is of the same release.
func findRocky() (string, error) {
	if self, err := os.Executable(); err == nil {
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(self), "rocky")); err == nil {
			return path, nil
		}
	}
	path, err := exec.LookPath("rocky")
	if err != nil {
		return "", errors.New("the program rocky is neither beside the language server nor on PATH")
	}
	return path, nil
}

const (
	// graceTime is how long an interrupted program has to close its connections.
	graceTime = 5 * time.Second
	// maxComplaint keeps the end of what a failed program said, which has the cause.
	maxComplaint = 2000
)

func runRocky(ctx context.Context, rocky, dir string, args ...string) error {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, rocky, args...)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = dir, &stderr, graceTime
	cmd.Cancel = func() error {
		if cmd.Process.Signal(os.Interrupt) != nil { // Windows has none
			return cmd.Process.Kill()
		}
		return nil
	}
	err := cmd.Run()
	said := strings.TrimSpace(stderr.String())
	if err == nil || said == "" {
		return err
	}
	return errors.New(strings.ToValidUTF8(strings.TrimPrefix(said[max(len(said)-maxComplaint, 0):], "error: "), ""))
}
