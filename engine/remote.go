package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"rockygo/engine/internal/ledger"
	"rockygo/engine/internal/policy"
	"rockygo/engine/internal/remote"
	"rockygo/internal/store"
	"rockygo/schemacache"
)

// stateUse is what a command needs of remote state.
type stateUse uint8

const (
	// consults only adds to its answer from the state, so a failed download is a warning.
	consults stateUse = iota
	// reads answers from the state, and fails without it.
	reads
	// edits changes the state, and fails unless both transfers succeed.
	edits
	// runs has work of its own to do, and goes on as [state] says.
	runs
	// runsAfresh is runs under --assume-fresh-state.
	runsAfresh
)

// teamState is one command's use of a remote backend.
type teamState struct {
	backend *remote.Backend
	use     stateUse

	mu    sync.Mutex
	files map[string]*teamFile // by path
	own   map[string]bool      // the ids of this command's runs
}

// teamFile is a state file whose download has been tried.
type teamFile struct {
	*remote.Mirror
	// behind is why the download failed. Nothing is then uploaded.
	behind error
	// stumbled is why the last upload failed, and gaveUp is true once the user has been told of a run's last.
	stumbled error
	gaveUp   bool
	// earlier holds the keys of the runs that the remote state had when this command's first run began.
	earlier map[string]bool
}

func (e *Engine) hasRemoteState() bool { return e.config != nil && e.config.State.Backend != "local" }

func (e *Engine) openBackend() (*remote.Backend, error) {
	backend, err := remote.Open(&e.config.State, func(err error) { e.warn("%v", err) })
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.config.Where("state", "valkey_url"), err)
	}
	return backend, nil
}

// withState downloads the remote state, if there is any, and returns the engine to go on
// with. The caller defers done, which uploads. Within a command, later calls do nothing.
func (e *Engine) withState(ctx context.Context, use stateUse) (_ *Engine, done func(*error), err error) {
	if !e.hasRemoteState() || e.team != nil {
		return e, func(*error) {}, nil
	}
	defer e.conceal(&err)
	backend, err := e.openBackend()
	if err != nil {
		return nil, nil, err
	}
	synced := new(*e)
	synced.team = &teamState{backend: backend, use: use, files: map[string]*teamFile{}, own: map[string]bool{}}
	if stateOf := e.options.StateOf; stateOf != nil {
		synced.options.StateOf = func(pipeline string) (string, error) {
			path, err := stateOf(pipeline)
			if err != nil {
				return "", err
			}
			return path, synced.download(ctx, path)
		}
	}
	paths := e.options.Project.State
	if err = synced.download(ctx, paths.State); err == nil && e.config.Cache.Schemas.Replicate {
		err = synced.download(ctx, paths.SchemaCache)
	}
	if err != nil {
		backend.Close()
		return nil, nil, err
	}
	return synced, func(err *error) {
		defer backend.Close()
		defer e.conceal(err)
		if failed := synced.uploadRest(context.WithoutCancel(ctx)); failed != nil && *err == nil {
			*err = failed
		} else if failed != nil {
			e.warn("%v", failed)
		}
	}, nil
}

func (e *Engine) mirrorOf(backend *remote.Backend, path string) *remote.Mirror {
	private := schemacache.Bucket
	if e.config.Cache.Schemas.Replicate {
		private = ""
	}
	return backend.Mirror(path, e.options.Project.State.NamespaceOf(path), private)
}

// download merges the remote state into a file, once in a command.
func (e *Engine) download(ctx context.Context, path string) error {
	t := e.team
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.files[path] != nil {
		return nil
	}
	f, settings := &teamFile{Mirror: e.mirrorOf(t.backend, path)}, e.config.State
	err := f.Download(ctx)
	_, ownFault := errors.AsType[*store.Error](err)
	newer := errors.Is(err, remote.ErrNewer)
	switch {
	case err == nil && t.use == runsAfresh:
		e.warn("the state %s was downloaded, so --assume-fresh-state changes nothing", f.Address())
	case err == nil:
	case ownFault, ctx.Err() != nil, t.use == reads, t.use == edits, newer && (t.use == consults || settings.OnSchemaMismatch == "fail"):
		return withRemedy(err)
	case t.use == runsAfresh && !newer:
		if err := e.startAfresh(ctx, f, ledger.Ledger(path), err); err != nil {
			return err
		}
	case t.use == consults:
		f.behind = err
		e.warn("%v; going by this machine's state, which may be behind", withRemedy(err))
	case settings.OnUploadFailure == "fail":
		return fmt.Errorf("%w; nothing was run, since it could not be uploaded and on_upload_failure is fail", withRemedy(err))
	default:
		f.behind = err
		e.warn("%v; going on with this machine's state, which may be behind, so nothing is uploaded or applied unattended", withRemedy(err))
	}
	t.files[path] = f
	return nil
}

func withRemedy(err error) error {
	if errors.Is(err, remote.ErrDamaged) {
		return fmt.Errorf("%w; it was left as it is: restore it, or set it aside with rocky run --assume-fresh-state", err)
	}
	return err
}

// startAfresh lets a run upload although its download has failed, and puts that in the audit trail.
func (e *Engine) startAfresh(ctx context.Context, f *teamFile, trail ledger.Ledger, cause error) error {
	reason := "--assume-fresh-state: " + cause.Error()
	if errors.Is(cause, remote.ErrDamaged) {
		aside, err := f.SetAside(ctx)
		if err != nil {
			return err
		} else if aside != "" {
			reason += "; it is kept as " + aside
		}
	}
	e.warn("%s; the remote state is taken as empty", reason)
	return trail.AddDecisions([]ledger.Decision{{
		At: time.Now().UTC(), Principal: cmp.Or(e.options.Principal, policy.Human), PrincipalID: e.options.PrincipalID,
		Capability: policy.Apply, Model: "*", Effect: policy.Allow, Reason: e.redact(reason),
	}})
}

// stateUseOf refuses a fresh start where it has no meaning, or would give an agent its budget back.
func (e *Engine) stateUseOf(request Request) (stateUse, error) {
	switch {
	case !request.AssumeFreshState:
		return runs, nil
	case !e.hasRemoteState():
		return 0, errors.New("--assume-fresh-state needs a remote [state] backend: s3, gcs, valkey or tiered")
	case request.DAG, e.watched != nil:
		return 0, errors.New("--assume-fresh-state is for one run of one pipeline, and not for --dag or --watch")
	case e.options.Principal == agent && e.config.Policy != nil:
		return 0, errors.New("an agent cannot use --assume-fresh-state, which forgets the failures that the policy counts; have a person run this command")
	}
	return runsAfresh, nil
}

// stateIsBehind reports whether this machine's state may lack what others have recorded.
func (e *Engine) stateIsBehind() bool {
	if e.team == nil {
		return false
	}
	e.team.mu.Lock()
	defer e.team.mu.Unlock()
	for _, f := range e.team.files {
		if f.behind != nil {
			return true
		}
	}
	return false
}

const notDownloaded = "the remote state was not downloaded"
