package project

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rockygo/internal/parallel"
)

// ModelOptions says which models to load.
type ModelOptions struct {
	Dir  string
	Glob string // below Dir; "" takes every model
	// DefaultCatalog and DefaultSchema complete a target that no file does.
	DefaultCatalog, DefaultSchema string
	// LowerCaseTargets is for a warehouse that folds unquoted names and then tells case apart, so that a query can read a target as it is configured.
	LowerCaseTargets bool
	// ContractsDir replaces the project's contracts/, and must exist.
	ContractsDir string
	Config       *Config // may be nil
	Overlay      Overlay
}

// Models is the content of a models directory. It never changes once loaded.
type Models struct {
	Dir  string
	List []*Model // sorted by path; two models of one name are both listed
	// Problems are the faults that belong to no single model: an unreadable
	// directory, or a broken file that models share.
	Problems []*Problem
	// Unsupported are warnings, one for each feature or key that is present but
	// has no effect.
	Unsupported []*Problem
	// Functions names the files of functions/, in lower case and without their extension.
	Functions []string
	// NamedContracts lists the files of ModelOptions.ContractsDir, if that is set.
	NamedContracts []ContractFile

	scope *scope
	files []modelFiles // of each model in List
	notes []*Problem   // the warnings that belong to no single model
}

// scope is what every model of one load has in common.
type scope struct {
	options        ModelOptions // without the overlay, which its owner may change
	glob           globSegments
	roots          []string   // where the rest of the project may be
	dirIsRoot      bool       // the models directory is the project's root
	dashedCatalogs bool       // the warehouse may be BigQuery
	freshness      *Freshness // from rocky.toml
	contracts      []*listing // of each of contractDirs that exists
	contractDirs   []string   // where contracts are looked for, in order
}

type loader struct {
	*scope
	overlay Overlay
}

// LoadModels reads every model below a directory, on all cores. It fails only
// if that directory, or a named contracts directory, is missing or unreadable.
func LoadModels(opts ModelOptions) (*Models, error) {
	return loadModels(opts, (*loader).loadModel)
}

func loadModels(opts ModelOptions, load func(*loader, modelFiles) *Model) (*Models, error) {
	s, err := newScope(opts)
	if err != nil {
		return nil, err
	}
	l := &loader{s, opts.Overlay}
	w := walker{loader: l}
	if err := w.walk(); err != nil {
		return nil, fmt.Errorf("cannot read the models directory %s: %w", s.options.Dir, cause(err))
	}
	if err := w.listContracts(); err != nil {
		return nil, err
	}
	w.readRoots()
	models := &Models{
		Dir: s.options.Dir, List: make([]*Model, len(w.found)), Problems: w.problems, Functions: w.functions,
		NamedContracts: s.namedContracts(), scope: s, files: w.found, notes: w.notes,
	}
	parallel.For(len(w.found), func(i int) { models.List[i] = load(l, w.found[i]) })
	models.gatherNotes()
	return models, nil
}

func newScope(opts ModelOptions) (*scope, error) {
	opts.Dir, opts.Overlay = filepath.Clean(opts.Dir), nil
	glob, err := parseGlob(opts.Glob)
	if err != nil {
		return nil, fmt.Errorf("the models pattern `%s` is not a valid glob: %w", opts.Glob, err)
	}
	s := &scope{options: opts, glob: glob, dashedCatalogs: true}
	_, err = os.Stat(filepath.Join(opts.Dir, ConfigName))
	s.dirIsRoot = err == nil || opts.Dir == "." || opts.Config != nil && opts.Dir == opts.Config.Dir
	if s.dirIsRoot {
		s.roots = []string{opts.Dir}
	} else {
		s.roots = []string{filepath.Join(opts.Dir, "..")}
	}
	if c := opts.Config; c != nil {
		s.roots = slices.Compact(append(s.roots, c.Dir))
		s.dashedCatalogs = len(c.Adapters) == 0 || slices.ContainsFunc(c.Adapters, func(a *Adapter) bool { return a.Type == "bigquery" })
		if f := c.Freshness; f.ExpectedLagSeconds != nil {
			s.freshness = &Freshness{MaxLagSeconds: f.ExpectedLagSeconds, TimeColumn: f.TimeColumn, Severity: f.Severity}
		}
	}
	for _, root := range s.roots {
		s.contractDirs = append(s.contractDirs, filepath.Join(root, contractsFolder))
	}
	if opts.ContractsDir != "" {
		s.contractDirs = []string{filepath.Clean(opts.ContractsDir)}
	}
	return s, nil
}

// readRoots looks at the folders beside the models directory.
func (w *walker) readRoots() {
	for _, root := range slices.Backward(w.roots) {
		for _, feature := range []string{"functions", "macros"} {
			dir := filepath.Join(root, feature)
			entries, _ := os.ReadDir(dir)
			if i := slices.IndexFunc(entries, isSQLFile); i >= 0 && dir != w.options.Dir {
				w.notes = append(w.notes, fileProblem(join(dir, entries[i].Name()),
					"project %s are not supported by this release, so %s/ is not read", feature, feature))
			}
			for _, e := range entries {
				if stem, _ := splitExtension(e.Name()); feature == "functions" && isSQLFile(e) {
					w.functions = append(w.functions, strings.ToLower(stem))
				}
			}
		}
	}
	if c := w.options.Config; c != nil && c.Has("imports") {
		w.notes = append(w.notes, &Problem{At: c.Where("imports"), Field: "imports",
			Message: "`[imports]` is not supported by this release and has no effect"})
	}
}

func isSQLFile(e os.DirEntry) bool {
	_, extension := splitExtension(e.Name())
	return !isScratch(e.Name()) && (extension == ".sql" || extension == ".sql-macro")
}

// gatherNotes fills Unsupported. A key that a thousand sidecars use is one warning.
func (m *Models) gatherNotes() {
	m.Unsupported = nil
	counts := map[string]int{}
	gather := func(notes []*Problem) {
		for _, note := range notes {
			if counts[note.Message]++; counts[note.Message] == 1 {
				m.Unsupported = append(m.Unsupported, note)
			}
		}
	}
	gather(m.notes)
	for _, model := range m.List {
		gather(model.notes)
	}
	for i, note := range m.Unsupported {
		if count := counts[note.Message]; count > 1 {
			summary := *note
			summary.Message += fmt.Sprintf(" (the first of %d places)", count)
			m.Unsupported[i] = &summary
		}
	}
}
