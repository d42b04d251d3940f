package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rockygo/compiler"
	"rockygo/internal/git"
	"rockygo/internal/project"
	"rockygo/internal/workspace"
)

// loadAt loads the project as a commit has it, with the sources of the working tree's graphs.
func loadAt(ctx context.Context, commit git.Commit, ref string, opts workspace.Options, now []*workspace.Workspace) ([]workspace.Graph, error) {
	entries, err := commit.Entries(ctx)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "rocky-base-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	c := &checkout{commit: commit, pending: entries, dir: workspace.RealPath(dir)}
	loaded, err := c.load(ctx, opts, now[0])
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, fmt.Errorf("%w at %s: %s", ErrBadBase, ref, strings.ReplaceAll(err.Error(), c.dir+string(filepath.Separator), ""))
	}
	graphs := make([]workspace.Graph, len(loaded))
	for i, w := range loaded {
		alike := slices.IndexFunc(now, func(other *workspace.Workspace) bool { return adapterName(other) == adapterName(w) })
		in, current := w.Inputs(), now[max(alike, 0)].Inputs()
		in.Sources, in.Functions = current.Sources, current.Functions
		graphs[i] = workspace.Graph{Workspace: w, Snapshot: compiler.New(in)}
	}
	return graphs, nil
}

// checkout is a temporary copy of the files of a commit that a project needs.
type checkout struct {
	commit git.Commit
	dir    string
	// pending holds the files that have not been copied.
	pending []git.Entry
}

// place returns where a path of the working tree is in the copy. One outside the repository stays as it is.
func (c *checkout) place(path string) string {
	if path == "" {
		return ""
	}
	path, _ = filepath.Abs(path)
	// A link may itself have changed, so the last one is followed only to get into the repository.
	for _, resolved := range []string{filepath.Join(workspace.RealPath(filepath.Dir(path)), filepath.Base(path)), workspace.RealPath(path)} {
		if below, err := filepath.Rel(c.commit.Root, resolved); err == nil && filepath.IsLocal(below) {
			return filepath.Join(c.dir, below)
		}
	}
	return path
}

func (c *checkout) load(ctx context.Context, current workspace.Options, now *workspace.Workspace) ([]*workspace.Workspace, error) {
	config, err := c.config(ctx, now.Config)
	if err != nil {
		return nil, err
	}
	opts := workspace.Options{
		Config: config, Pipeline: current.Pipeline, WholeGraph: current.WholeGraph, ModelsDir: c.place(current.ModelsDir),
		Vars: current.Vars, StrictSources: current.StrictSources, KeepGoing: true,
	}
	asked := func(p *project.Pipeline) bool { return opts.Pipeline == "" || p.Name == opts.Pipeline }
	if config == nil || !slices.ContainsFunc(config.Pipelines, asked) {
		opts.Pipeline, opts.ModelsDir = "", c.place(now.Dirs()[0])
	}
	dirs, contracts := []string{opts.ModelsDir}, []string{c.place(current.ContractsDir)}
	if opts.ModelsDir == "" {
		dirs = workspace.ModelsDirs(config)
	}
	for _, dir := range dirs {
		if !workspace.Contains(c.dir, dir) {
			return nil, errors.New("a models directory is outside the repository")
		}
		contracts = append(contracts, filepath.Join(dir, "..", "contracts"))
	}
	if config != nil {
		contracts = append(contracts, filepath.Join(config.Dir, "contracts"))
	}
	if err := c.copy(ctx, append(dirs, contracts...)...); err != nil {
		return nil, err
	}
	if _, err := os.Stat(contracts[0]); err == nil {
		opts.ContractsDir = contracts[0]
	}
	loaded, err := workspace.LoadEach(opts)
	if errors.Is(err, workspace.ErrNoModels) {
		return nil, nil
	}
	for _, w := range loaded {
		if len(w.Models.Problems) > 0 {
			return nil, w.Models.Problems[0]
		}
	}
	return loaded, err
}

// config loads the commit's rocky.toml, or the working tree's if that is not committed.
func (c *checkout) config(ctx context.Context, now *project.Config) (*project.Config, error) {
	if now == nil {
		return nil, nil
	}
	path := c.place(now.Path)
	if err := c.copy(ctx, path); err != nil {
		return nil, err
	}
	config, err := project.LoadConfig(path, nil)
	if errors.Is(err, fs.ErrNotExist) {
		var content []byte
		if content, err = os.ReadFile(now.Path); err == nil {
			config, err = project.LoadConfig(path, project.Overlay{path: strings.TrimPrefix(string(content), "\ufeff")})
		}
	}
	if err != nil {
		return nil, err
	}
	// An absolute pattern would lead back to the working tree.
	for _, pipeline := range config.Pipelines {
		dir, glob := config.ModelsDir(pipeline)
		if placed := c.place(dir); !workspace.Contains(c.dir, dir) && placed != dir {
			pipeline.Models = filepath.ToSlash(filepath.Join(placed, cmp.Or(glob, "**")))
		}
	}
	return config, nil
}

// copy writes the project files at or below some paths of the copy, and those that their links lead to.
func (c *checkout) copy(ctx context.Context, paths ...string) error {
	paths = slices.DeleteFunc(paths, func(path string) bool { return path == "" || !workspace.Contains(c.dir, path) })
	var taken []git.Entry
	c.pending = slices.DeleteFunc(c.pending, func(e git.Entry) bool {
		at := filepath.Join(c.dir, filepath.FromSlash(e.Path))
		leads := e.Link || e.Submodule
		wanted := filepath.IsLocal(e.Path) && slices.ContainsFunc(paths, func(path string) bool {
			return path == at || below(path, at) && (leads || isProjectFile(at)) || leads && below(at, path)
		})
		if wanted {
			taken = append(taken, e)
		}
		return wanted
	})
	if i := slices.IndexFunc(taken, func(e git.Entry) bool { return e.Submodule }); i >= 0 {
		return fmt.Errorf("%s is a submodule, whose files the commit does not hold", taken[i].Path)
	}
	contents, err := c.commit.Read(ctx, taken)
	if err != nil {
		return err
	}
	targets, err := c.write(taken, contents)
	if err != nil || targets == nil {
		return err
	}
	return c.copy(ctx, targets...)
}

func below(dir, path string) bool {
	return len(path) > len(dir) && path[len(dir)] == filepath.Separator && strings.HasPrefix(path, dir)
}

func isProjectFile(path string) bool {
	return slices.Contains([]string{".sql", ".rocky", ".toml"}, strings.ToLower(filepath.Ext(path)))
}

// write stores files and links, never through a link that leaves the copy. It returns where the links lead.
func (c *checkout) write(entries []git.Entry, contents [][]byte) (targets []string, _ error) {
	root, err := os.OpenRoot(c.dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for i, e := range entries {
		name := filepath.FromSlash(e.Path)
		if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			return nil, err
		}
		if target := string(contents[i]); e.Link {
			if !filepath.IsAbs(target) {
				target = filepath.Join(filepath.Dir(name), target)
			}
			targets = append(targets, c.linkTarget(target))
			err = root.Symlink(targets[len(targets)-1], name)
		} else {
			err = root.WriteFile(name, contents[i], 0o600)
		}
		if err != nil {
			return nil, err
		}
	}
	return targets, nil
}

// linkTarget places a path that is absolute, or relative to the repository's root.
func (c *checkout) linkTarget(target string) string {
	switch {
	case filepath.IsLocal(target):
		return filepath.Join(c.dir, target)
	case filepath.IsAbs(target):
		return c.place(target)
	default:
		return c.place(filepath.Join(c.commit.Root, target))
	}
}
