package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rockygo/compiler"
	"rockygo/engine"
	"rockygo/internal/project"
	"rockygo/internal/text"
	"rockygo/internal/workspace"
)

func newValidateCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "validate",
		Short: "Check the config and the model graph, with no connection",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			v := validation{Validation: project.Validate(g.ConfigPath), configPath: g.ConfigPath}
			if v.Config != nil {
				for _, problem := range engine.WebhookProblems(v.Config) {
					v.add(project.Warning, problem)
				}
				if err := v.checkModels(cmd.Context()); err != nil {
					return err
				}
			}
			if !g.JSON() {
				v.print(g)
			} else if err := g.PrintJSON(v.json()); err != nil {
				return err
			}
			if v.count(project.Error) > 0 {
				return exitFailure
			}
			return nil
		},
	}
}

// validation is the config's findings, followed by the models'.
type validation struct {
	*project.Validation
	configPath string
	models     validateModels
}

// checkModels loads the models of each transformation pipeline or, if there is
// none, those that compile would.
func (v *validation) checkModels(ctx context.Context) error {
	var pipelines []string
	for _, p := range v.Config.Pipelines {
		if p.Type == project.TransformationPipeline {
			pipelines = append(pipelines, p.Name)
		}
	}
	if pipelines == nil {
		pipelines = []string{""}
	}
	before, files := len(v.Findings), map[string]bool{}
	for _, name := range pipelines {
		if v.has(0, "V047", "pipeline."+name+".models") {
			continue
		}
		w, err := workspace.Load(workspace.Options{ConfigPath: v.configPath, Config: v.Config, Pipeline: name})
		if errors.Is(err, workspace.ErrNoModels) {
			continue
		}
		v.models.Found = true
		if err != nil {
			v.add(project.Error, &project.Problem{Code: "V030", Message: v.Config.Redact(err.Error())})
			continue
		}
		for _, m := range w.Models.List {
			files[m.File.Path] = true
		}
		if err := v.checkGraph(ctx, w); err != nil {
			return err
		}
	}
	v.Findings = append(v.Findings[:before], distinct(v.Findings[before:])...)
	v.models.Count = len(files)
	if v.models.Found && !v.has(before, "V030", "") {
		v.add(project.OK, &project.Problem{Code: "V030", Message: "models: " + counted(len(files), "model") + " loaded"})
		if v.models.DAGValid = !v.has(before, "V031", ""); v.models.DAGValid {
			v.add(project.OK, &project.Problem{Code: "V031", Message: "models: no dependency cycle"})
		}
	}
	return nil
}

// checkGraph keeps the compiler's findings about files and edges. Faults within
// a query are for compile.
func (v *validation) checkGraph(ctx context.Context, w *workspace.Workspace) error {
	diagnostics, err := compiler.New(w.Inputs()).Diagnostics(ctx)
	fields := map[text.Location]string{}
	for _, m := range w.Models.List {
		for _, problem := range m.Problems {
			fields[problem.At] = problem.Field
		}
	}
	for _, problem := range w.Models.Problems {
		fields[problem.At] = problem.Field
	}
	for _, d := range diagnostics {
		problem := &project.Problem{At: d.At, Field: fields[d.At], Message: d.Message, Help: d.Help}
		switch {
		case d.Code.FailsLoad():
			problem.Code = "V030"
		case d.Code == "E058":
			problem.Code = "V031"
		default:
			continue
		}
		v.add(project.Error, problem)
	}
	for _, note := range w.Models.Unsupported {
		v.add(project.Warning, &project.Problem{At: note.At, Code: "V059", Field: note.Field, Message: note.Message, Help: note.Help})
	}
	return err
}

func (v *validation) add(level project.Level, problem *project.Problem) {
	v.Findings = append(v.Findings, project.Finding{Level: level, Problem: problem})
}

// has reports whether there is an error of that code among the findings from
// an index on. A field of "" matches any.
func (v *validation) has(from int, code, field string) bool {
	return slices.ContainsFunc(v.Findings[from:], func(f project.Finding) bool {
		return f.Level == project.Error && f.Code == code && (field == "" || f.Field == field)
	})
}

// distinct drops the repeats that come of several pipelines sharing a model.
func distinct(findings []project.Finding) []project.Finding {
	seen := map[string]bool{}
	return slices.DeleteFunc(findings, func(f project.Finding) bool {
		key := f.Error()
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

func (v *validation) count(level project.Level) (n int) {
	for _, f := range v.Findings {
		if f.Level == level {
			n++
		}
	}
	return n
}

// findingText ends a fault with its place.
func findingText(f project.Finding) string {
	if f.Level == project.OK || f.At.File == nil {
		return f.Advice()
	}
	return f.Advice() + " (" + f.At.String() + ")"
}

func (v *validation) print(g *globals) {
	colors := g.palette(g.Stdout)
	for _, f := range v.Findings {
		if f.Level == project.OK {
			fmt.Fprintf(g.Stdout, "%s  %s\n", colors.paint(green, "ok"), visible(findingText(f)))
			continue
		}
		color := red
		if f.Level == project.Warning {
			color = yellow
		}
		fmt.Fprintf(g.Stdout, "%s  %s [%s %s]\n", colors.paint(color, "!!"), visible(findingText(f)), f.Level, f.Code)
	}
	var tally []string
	if n := v.count(project.Error); n > 0 {
		tally = append(tally, counted(n, "error"))
	}
	if n := v.count(project.Warning); n > 0 {
		tally = append(tally, counted(n, "warning"))
	}
	fmt.Fprint(g.Stdout, "\nValidation complete.")
	if tally != nil {
		fmt.Fprintf(g.Stdout, " Found %s.", strings.Join(tally, " and "))
	}
	fmt.Fprintln(g.Stdout)
}

type validateOutput struct {
	header
	Valid     bool               `json:"valid"`
	Adapters  []validateAdapter  `json:"adapters"`
	Pipelines []validatePipeline `json:"pipelines"`
	Models    validateModels     `json:"models"`
	Messages  []validateMessage  `json:"messages"`
}

type validateAdapter struct {
	Name string `json:"name"`
	Type string `json:"adapter_type"`
	OK   bool   `json:"ok"`
}

type validatePipeline struct {
	Name            string `json:"name"`
	Type            string `json:"pipeline_type"`
	Strategy        string `json:"strategy"`
	CatalogTemplate string `json:"catalog_template"`
	SchemaTemplate  string `json:"schema_template"`
	OK              bool   `json:"ok"`
}

type validateModels struct {
	Found    bool `json:"found"`
	Count    int  `json:"count"`
	DAGValid bool `json:"dag_valid"`
}

type validateMessage struct {
	Severity string `json:"severity"`
	Code     string `json:"code"`
	Message  string `json:"message"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	Col      int    `json:"col,omitempty"`
	Field    string `json:"field,omitempty"`
}

func (v *validation) json() validateOutput {
	config := v.Config
	if config == nil {
		config = new(project.Config)
	}
	return validateOutput{
		header: headerOf("validate"), Valid: v.count(project.Error) == 0, Models: v.models,
		Adapters: each(config.Adapters, func(a *project.Adapter) validateAdapter {
			return validateAdapter{a.Name, a.Type, !v.FaultyAdapters[a]}
		}),
		Pipelines: each(config.Pipelines, func(p *project.Pipeline) validatePipeline {
			return validatePipeline{p.Name, p.Type, p.Strategy, p.Target.CatalogTemplate, p.Target.SchemaTemplate, !v.FaultyPipelines[p]}
		}),
		Messages: each(v.Findings, func(f project.Finding) validateMessage {
			message := validateMessage{Severity: f.Level.String(), Code: f.Code, Message: findingText(f), Field: f.Field}
			if file := f.At.File; file != nil {
				at := file.Position(f.At.Start, text.Characters)
				message.File, message.Line, message.Col = file.Path, at.Line+1, at.Column+1
			}
			return message
		}),
	}
}
