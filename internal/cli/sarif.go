package cli

import (
	"net/url"
	"slices"
	"strings"

	"rockygo/compiler"
	"rockygo/docs"
	"rockygo/internal/version"
)

// sarifLog is the part of SARIF 2.1.0 that GitHub's code scanning reads.
type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	ColumnKind string        `json:"columnKind"`
	Results    []sarifResult `json:"results"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version"`
	Rules   []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID    string    `json:"id"`
	Short sarifText `json:"shortDescription"`
	Full  sarifText `json:"fullDescription"`
	Help  sarifText `json:"help"`
}

type sarifText struct {
	Text     string `json:"text"`
	Markdown string `json:"markdown,omitempty"`
}

type sarifResult struct {
	RuleID    string          `json:"ruleId"`
	RuleIndex int             `json:"ruleIndex"`
	Level     string          `json:"level"`
	Message   sarifText       `json:"message"`
	Locations []sarifLocation `json:"locations,omitempty"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region sarifRegion `json:"region"`
	} `json:"physicalLocation"`
}

type sarifRegion struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn"`
	EndLine     int `json:"endLine"`
	EndColumn   int `json:"endColumn"`
}

var (
	sarifLevels = map[compiler.Severity]string{compiler.Error: "error", compiler.Warning: "warning", compiler.Info: "note"}
	// In a SARIF message, single braces make a placeholder.
	sarifString = strings.NewReplacer("{", "{{", "}", "}}").Replace
)

func sarifOf(list []compiler.Diagnostic) sarifLog {
	driver, entries := sarifDriver{Name: "rocky", Version: version.Number, Rules: []sarifRule{}}, docs.Diagnostics()
	run := sarifRun{ColumnKind: "unicodeCodePoints"}
	run.Results = each(list, func(d compiler.Diagnostic) sarifResult {
		code := string(d.Code)
		rule := slices.IndexFunc(driver.Rules, func(r sarifRule) bool { return r.ID == code })
		if rule < 0 {
			rule, driver.Rules = len(driver.Rules), append(driver.Rules, sarifRuleOf(code, entries))
		}
		return sarifResult{code, rule, sarifLevels[d.Severity], sarifText{Text: sarifString(withHelp(d))}, sarifLocations(d)}
	})
	run.Tool.Driver = driver
	return sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}}
}

func sarifRuleOf(code string, entries []docs.Entry) sarifRule {
	entry := docs.Entry{Text: code}
	if i := slices.IndexFunc(entries, func(e docs.Entry) bool { return e.Code == code }); i >= 0 {
		entry = entries[i]
	}
	summary, whole := sarifText{Text: sarifString(entry.Summary())}, sarifString(entry.Text)
	return sarifRule{ID: code, Short: summary, Full: summary, Help: sarifText{whole, whole}}
}

func sarifLocations(d compiler.Diagnostic) []sarifLocation {
	at := spanOf(d.At)
	if at == nil {
		return nil
	}
	var location sarifLocation
	location.Physical.Artifact.URI = (&url.URL{Path: repositoryPath(d.At.File.Path)}).String()
	location.Physical.Region = sarifRegion{at.Line, at.Col, at.EndLine, at.EndCol}
	return []sarifLocation{location}
}
