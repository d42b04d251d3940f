package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"rockygo/compiler"
	"rockygo/internal/atomicfile"
	"rockygo/internal/project"
	"rockygo/internal/text"
	"rockygo/internal/workspace"
)

// maxFormatBytes is the limit of a model's file.
const maxFormatBytes = 8 << 20

// formatter is one run of rocky fmt.
type formatter struct {
	*globals
	check, sql bool
	// configs holds the settings that each directory is under, or nil.
	configs map[string]*project.Config
	failed  bool
}

func newFmtCommand(g *globals) *cobra.Command {
	f := &formatter{globals: g, configs: map[string]*project.Config{}}
	cmd := &cobra.Command{
		Use:         "fmt [PATH...]",
		Short:       "Lay out .rocky files, and with --sql also .sql files",
		Args:        cobra.ArbitraryArgs,
		Annotations: textOnly,
		RunE: func(_ *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				paths = []string{"."}
			}
			files, err := f.find(paths)
			if err != nil {
				return err
			}
			for _, path := range files {
				if err := f.format(path); err != nil {
					g.printError(err.Error())
					f.failed = true
				}
			}
			if f.failed {
				return exitFailure
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&f.check, "check", false, "write nothing, and exit 1 if a file would change")
	cmd.Flags().BoolVar(&f.sql, "sql", false, "lay out .sql files too")
	return cmd
}

func hasExtension(path, extension string) bool {
	return strings.EqualFold(filepath.Ext(path), extension)
}

// find lists the files under some paths, each once. Hidden directories, and links met on the way, are passed over.
func (f *formatter) find(paths []string) (files []string, _ error) {
	seen := map[string]bool{}
	for _, root := range paths {
		info, err := os.Stat(root)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", root, errors.Unwrap(err))
		}
		if info.IsDir() {
			root += string(filepath.Separator) // so that a link to it is followed
		}
		err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch named := path == root; {
			case err != nil:
				return err
			case entry.IsDir() && !named && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
				return filepath.SkipDir
			case entry.IsDir(), !entry.Type().IsRegular() && (!named || !info.Mode().IsRegular()):
			case !named && path == workspace.SeedScript(filepath.Dir(filepath.Dir(path))): // a script, and not a query
			case hasExtension(path, ".rocky"), f.sql && hasExtension(path, ".sql"):
				if key := workspace.RealPath(path); !seen[key] {
					seen[key], files = true, append(files, path)
				}
			case named:
				f.Log.Warn(path + " is left alone: only .rocky files are laid out, and .sql files under --sql")
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (f *formatter) format(path string) error {
	if info, err := os.Stat(path); err == nil && info.Size() > maxFormatBytes {
		f.Log.Warn(fmt.Sprintf("%s is left alone: it is larger than the limit of %d MB", path, maxFormatBytes>>20))
		return nil
	}
	raw, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	file, err := text.Decode(path, raw)
	if err != nil {
		return err
	}
	if !bytes.Equal(text.EncodeLike(raw, file.Text), raw) {
		return fmt.Errorf("%s: it is not valid UTF-16; save the file with the UTF-8 encoding", path)
	}
	language, warehouse := project.DSL, ""
	if hasExtension(path, ".sql") {
		language = project.SQL
		if warehouse, err = f.warehouse(filepath.Dir(path)); err != nil {
			return fmt.Errorf("%s: its warehouse is not known: %w", path, err)
		}
	}
	edits, refusal := compiler.Format(file, language, warehouse)
	switch {
	case refusal != nil:
		f.Log.Warn("left alone: " + refusal.Error())
	case edits == nil:
	case f.check:
		f.failed = true
		fmt.Fprintln(f.Stderr, "would reformat", visible(path))
	default:
		if err := atomicfile.Write(path, text.EncodeLike(raw, text.Apply(file.Text, edits).Text)); err != nil {
			return fmt.Errorf("%s cannot be written: %w", path, err)
		}
		fmt.Fprintln(f.Stderr, "reformatted", visible(path))
	}
	return nil
}

// warehouse returns the adapter type for the SQL in a directory. Outside any project it is DuckDB's.
func (f *formatter) warehouse(dir string) (_ string, err error) {
	config, known := f.configs[dir]
	if !known {
		if config, err = f.configOver(dir); err != nil {
			return "", err
		}
		f.configs[dir] = config
	}
	if config == nil {
		return "", nil
	}
	return workspace.WarehouseOf(config, dir), nil
}

// configOver loads the config that was named, or else the nearest above a directory, if any.
func (f *formatter) configOver(dir string) (*project.Config, error) {
	if f.ConfigNamed {
		return project.LoadConfig(f.ConfigPath, nil)
	}
	for dir = workspace.RealPath(dir); ; dir = filepath.Dir(dir) {
		if config, err := project.LoadConfig(filepath.Join(dir, "rocky.toml"), nil); !errors.Is(err, fs.ErrNotExist) {
			return config, err
		}
		if dir == filepath.Dir(dir) {
			return nil, nil
		}
	}
}
