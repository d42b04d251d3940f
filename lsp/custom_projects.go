package lsp

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"rockygo/compiler"
)

const methodDidAnalyze = "rocky/didAnalyze"

// extras is what a client asks for under experimental.rocky in its capabilities.
type extras struct {
	DidAnalyze bool `json:"didAnalyze"`
	PushOnly   bool `json:"pushDiagnostics"`
}

func extrasOf(offered protocol.ClientCapabilities) extras {
	var experimental struct{ Rocky extras }
	_ = json.Unmarshal(offered.Experimental, &experimental) // the field is free-form, so any other shape asks for nothing
	return experimental.Rocky
}

func announceCustomRequests(c *protocol.ServerCapabilities, _ features) {
	c.Experimental = protocol.LSPAny(`{"rocky":{"version":1}}`)
}

type projectInfo struct {
	Root   uri.URI `json:"root"`
	Config uri.URI `json:"config,omitzero"`
	Models int     `json:"models"`
	faultCounts
	SchemaCache cacheInfo `json:"schemaCache"`
}

type cacheInfo struct {
	Enabled   bool      `json:"enabled"`
	Tables    int       `json:"tables"`
	Expired   int       `json:"expired"`
	UpdatedAt time.Time `json:"updatedAt,omitzero"`
}

func listProjects(ctx context.Context, snap *snapshot, _ []byte) (any, error) {
	return projectInfos(ctx, snap)
}

func projectInfos(ctx context.Context, snap *snapshot) (list []projectInfo, _ error) {
	for _, v := range snap.views {
		info, _, err := summarize(ctx, snap, v)
		if err != nil {
			return nil, err
		}
		list = append(list, info)
	}
	return list, nil
}

func summarize(ctx context.Context, snap *snapshot, v *view) (projectInfo, []compiler.Diagnostic, error) {
	found, err := diagnoser{snap.client}.view(ctx, v)
	info := projectInfo{Root: uri.File(v.root)}
	info.add(found...)
	if v.config != nil || v.configErr != nil {
		info.Config = snap.uriOf(v.configPath())
	}
	for _, t := range v.loaded() {
		info.Models += len(t.compiled.Models())
		status, cache := t.files.CacheStatus(time.Now()), &info.SchemaCache
		cache.Enabled, cache.Tables, cache.Expired = cache.Enabled || status.Enabled, cache.Tables+status.Tables, cache.Expired+status.Expired
		if status.Newest.After(cache.UpdatedAt) {
			cache.UpdatedAt = status.Newest.UTC().Truncate(time.Second)
		}
	}
	return info, found, err
}

type projectModels struct {
	Project projectInfo `json:"project"`
	Models  []tableInfo `json:"models"`
}

func listModels(ctx context.Context, snap *snapshot, about *subject) (*projectModels, error) {
	v := snap.viewAround(about.TextDocument.URI)
	if v == nil {
		return nil, nil
	}
	info, found, err := summarize(ctx, snap, v)
	if err != nil {
		return nil, err
	}
	byModel := map[string][]compiler.Diagnostic{}
	for _, d := range found {
		byModel[d.Model] = append(byModel[d.Model], d)
	}
	answer := &projectModels{Project: info}
	for _, t := range v.loaded() {
		for _, m := range t.compiled.Models() {
			model := snap.modelInfo(m)
			model.add(byModel[m.Name]...)
			answer.Models = append(answer.Models, model)
		}
	}
	return answer, nil
}

type didAnalyzeParams struct {
	Projects []projectInfo `json:"projects"`
	Changed  []uri.URI     `json:"changed"`
}

// announceAnalysis tells a client that asked which projects differ from those it last heard of.
func (p *publisher) announceAnalysis(ctx context.Context, snap *snapshot) error {
	if !snap.extras.DidAnalyze {
		return nil
	}
	var params didAnalyzeParams
	for _, v := range snap.views {
		same := func(old *view) bool {
			return old.root == v.root && old.configErr == v.configErr && slices.Equal(old.trees, v.trees) //nolint:errorlint // identity is meant
		}
		if !slices.ContainsFunc(p.announced, same) {
			params.Changed = append(params.Changed, uri.File(v.root))
		}
	}
	if params.Changed == nil && len(p.announced) == len(snap.views) {
		return nil
	}
	var err error
	if params.Projects, err = projectInfos(ctx, snap); err == nil {
		p.client.notify(methodDidAnalyze, &params)
		p.announced = snap.views
	}
	return err
}
