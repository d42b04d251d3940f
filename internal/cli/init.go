package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rockygo/internal/scaffold"
)

func newInitCommand(g *globals) *cobra.Command {
	names := each(scaffold.Templates, func(t scaffold.Template) string { return t.Name })
	name := names[0]
	cmd := &cobra.Command{
		Use:   "init [path]",
		Short: "Create a project from a template",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if g.ConfigNamed {
				return usageErrorf("init always writes rocky.toml; name the directory instead of passing --config")
			}
			dir := "."
			if len(args) == 1 {
				dir = args[0]
			}
			if dir == "" {
				return usageErrorf("the path is empty; use . for the current directory")
			}
			template := scaffold.Templates[slices.Index(names, name)]
			kept, err := template.Write(dir)
			if err != nil {
				return err
			}
			return g.printInit(describeInit(dir, template, kept))
		},
	}
	cmd.Flags().Var(oneOf(&name, names...), "template", "the warehouse that the project is for")
	return cmd
}

type initOutput struct {
	header
	Message    string     `json:"message"`
	Path       string     `json:"path"`
	Template   string     `json:"template"`
	Files      []initFile `json:"files"`
	QuickStart []string   `json:"quick_start"`
}

type initFile struct {
	Path    string `json:"path"`
	Purpose string `json:"purpose"`
	Written bool   `json:"written"` // false if the user's own was already there
}

func describeInit(dir string, template scaffold.Template, kept []scaffold.Part) initOutput {
	steps := template.QuickStart
	if dir != "." {
		steps = append([]string{"cd " + shellPath(dir)}, steps...)
	}
	return initOutput{
		header: headerOf("init"), Message: "Initialized Rocky project in " + dir, Path: dir, Template: template.Name, QuickStart: steps,
		Files: each(template.Parts, func(p scaffold.Part) initFile { return initFile{p.Path, p.Purpose, !slices.Contains(kept, p)} }),
	}
}

// shellPath spells a path so that it can be pasted into a shell.
func shellPath(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	if !strings.ContainsAny(path, " \t\n'\"`$&|;<>()*?[]{}#~!") {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}

func (g *globals) printInit(out initOutput) error {
	if g.JSON() {
		return g.PrintJSON(out)
	}
	width := slices.Max(each(out.Files, func(f initFile) int { return len(f.Path) }))
	fmt.Fprintf(g.Stdout, "%s\n\n", visible(out.Message))
	for _, file := range out.Files {
		if !file.Written {
			file.Purpose = "already there, so left as it is"
		}
		fmt.Fprintf(g.Stdout, "  %-*s — %s\n", width, file.Path, file.Purpose)
	}
	_, err := fmt.Fprintf(g.Stdout, "\nQuick start:\n  %s\n", strings.Join(each(out.QuickStart, visible), "\n  "))
	return err
}
