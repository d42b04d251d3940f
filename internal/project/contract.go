package project

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"rockygo/internal/project/internal/settings"
	"rockygo/internal/text"
)

const contractsFolder = "contracts"

// Contract is what a model promises its readers. It never changes once loaded.
type Contract struct {
	_ settings.Open

	Columns []ContractColumn `toml:"columns"`
	Rules   ContractRules    `toml:"rules"`

	source *source // nil for one that was not read from a file
}

// ContractColumn is one [[columns]] entry.
type ContractColumn struct {
	_ settings.Open

	Name        string `toml:"name,required" names:"column"`
	Type        string `toml:"type" names:"type"` // "" asserts nothing
	Nullable    bool   `toml:"nullable" default:"true"`
	Description string `toml:"description"`
}

// ContractRules is [rules].
type ContractRules struct {
	_ settings.Open

	Required       []string `toml:"required" names:"column"`
	Protected      []string `toml:"protected" names:"column"`
	NoNewNullable  bool     `toml:"no_new_nullable"`
	NoExtraColumns bool     `toml:"no_extra_columns"`
}

// Where locates a value of a loaded contract, such as Where("columns", "2", "type").
func (c *Contract) Where(keys ...string) text.Location {
	if at, ok := c.source.where(keys); ok {
		return at
	}
	return text.Location{File: c.source.file}
}

// ContractFile is a file in a contracts directory, and the name of the model that it is for.
type ContractFile struct {
	Model, Path string
}

// ContractPathIn returns where a directory keeps the contract of a model.
func ContractPathIn(dir, model string) string {
	return filepath.Join(dir, model+contractSuffix+".toml")
}

// ContractsDir returns the directory that new contracts belong in.
func (m *Models) ContractsDir() string {
	dirs := m.scope.contractDirs
	for _, dir := range dirs {
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			return dir
		}
	}
	// The config's directory comes last, and may be that of another project.
	if last := dirs[len(dirs)-1]; within(filepath.Dir(last), m.Dir) {
		return last
	}
	return dirs[0]
}

// listContracts lists the contracts directories. One that was asked for must exist.
func (w *walker) listContracts() error {
	for _, dir := range w.contractDirs {
		if !within(w.options.Dir, dir) {
			maps.Copy(w.unsaved, unsavedEntries(dir, w.overlay))
		}
		switch found, err := w.list(dir); {
		case err == nil:
			w.contracts = append(w.contracts, found)
		case w.options.ContractsDir != "":
			// Not wrapped: a caller takes fs.ErrNotExist to be about the models.
			return fmt.Errorf("cannot read the contracts directory %s: %s", dir, cause(err).Error())
		case os.IsPermission(err):
			w.problems = append(w.problems, fileProblem(dir, "cannot read the directory: %v", cause(err)))
		}
	}
	return nil
}

// namedContracts lists the files of a contracts directory that was asked for.
func (s *scope) namedContracts() (files []ContractFile) {
	if s.options.ContractsDir == "" {
		return nil
	}
	found := s.contracts[0]
	for _, stem := range slices.Sorted(maps.Keys(found.settings)) {
		if model, extension := splitExtension(stem); extension == contractSuffix {
			files = append(files, ContractFile{model, found.path(stem)})
		}
	}
	return files
}

// contractOf finds a model's contract: the one in a contracts directory, or else the one beside it.
func (s *scope) contractOf(model, beside string) (path string) {
	for _, dir := range s.contracts {
		path = cmp.Or(path, dir.path(model+contractSuffix))
	}
	return cmp.Or(path, beside)
}

func (l *loader) loadContract(m *Model, beside string) {
	if m.ContractPath = l.contractOf(m.Name, beside); m.ContractPath == "" {
		return
	}
	file, err := l.overlay.read(m.ContractPath, maxSettingsBytes)
	m.contractText = &source{file: file, span: whole(file), verbatim: true}
	if err != nil {
		m.Problems = append(m.Problems, readProblem(m.ContractPath, err))
		return
	}
	if m.Contract = parsePlainContract(m.contractText); m.Contract != nil {
		return
	}
	contract, problems, notes := parseContract(m.contractText)
	m.Contract, m.Problems, m.notes = contract, append(m.Problems, problems...), append(m.notes, notes...)
}

// parseContract returns a nil Contract if there are problems.
func parseContract(src *source) (_ *Contract, problems, notes []*Problem) {
	contract := &Contract{source: src}
	f := decodeSettings(src, contract)
	for i, column := range contract.Columns {
		if name := f.root.Get("columns", strconv.Itoa(i), "name"); column.Name == "" && name != nil && len(f.Faults) == 0 {
			f.Fail(name, "give the name of one of the model's columns", "is empty")
		}
	}
	// Contracts carry keys for other tools, so only a likely misspelling is worth a word.
	f.Ignored = slices.DeleteFunc(f.Ignored, func(fault *settings.Fault) bool { return fault.Help == "" })
	if problems, notes = f.report(); problems != nil {
		return nil, problems, notes
	}
	return contract, nil, notes
}

// Format spells the contract as a file.
func (c *Contract) Format() string {
	var out strings.Builder
	for _, column := range c.Columns {
		fmt.Fprintf(&out, "\n[[columns]]\nname = %s\n", quoteTOML(column.Name))
		if column.Type != "" {
			fmt.Fprintf(&out, "type = %s\n", quoteTOML(column.Type))
		}
		fmt.Fprintf(&out, "nullable = %t\n", column.Nullable)
		if column.Description != "" {
			fmt.Fprintf(&out, "description = %s\n", quoteTOML(column.Description))
		}
	}
	if rules := c.Rules.format(); rules != "" {
		out.WriteString("\n[rules]\n" + rules)
	}
	return strings.TrimPrefix(out.String(), "\n")
}

func (r ContractRules) format() string {
	var out strings.Builder
	list := func(key string, names []string) {
		quoted := make([]string, len(names))
		for i, name := range names {
			quoted[i] = quoteTOML(name)
		}
		if line := strings.Join(quoted, ", "); len(line) > 80 {
			fmt.Fprintf(&out, "%s = [\n  %s,\n]\n", key, strings.Join(quoted, ",\n  "))
		} else if line != "" {
			fmt.Fprintf(&out, "%s = [%s]\n", key, line)
		}
	}
	list("required", r.Required)
	list("protected", r.Protected)
	if r.NoNewNullable {
		out.WriteString("no_new_nullable = true\n")
	}
	if r.NoExtraColumns {
		out.WriteString("no_extra_columns = true\n")
	}
	return out.String()
}

// quoteTOML writes a basic string. Go's own quoting has escapes that TOML lacks.
func quoteTOML(s string) string {
	var out strings.Builder
	for _, r := range s {
		switch {
		case r == '"', r == '\\':
			out.WriteString(`\` + string(r))
		case r == '\n':
			out.WriteString(`\n`)
		case r < ' ', r == 0x7f:
			fmt.Fprintf(&out, `\u%04X`, r)
		default:
			out.WriteRune(r)
		}
	}
	return `"` + out.String() + `"`
}
