package lsp

import (
	"context"
	"maps"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"rockygo/compiler"
)

// publisher keeps the client's diagnostics equal to the latest snapshot's, and
// sends only the lists that differ.
type publisher struct {
	client    *client
	shown     map[uri.URI][]shownDiagnostic // no empty lists
	owed      map[uri.URI]bool              // opened or edited, and not yet answered
	settled   []*view                       // the views that shown is complete for
	announced []*view                       // those that the client last heard were analysed
	warned    map[string]bool
}

func newPublisher(c *client) *publisher {
	return &publisher{client: c, shown: map[uri.URI][]shownDiagnostic{}, owed: map[uri.URI]bool{}}
}

// owe promises each document a list even if it has not changed, so that the
// client can tell "nothing wrong" from "not checked yet".
func (p *publisher) owe(docs []*document) {
	for _, doc := range docs {
		p.owed[doc.uri] = true
	}
}

// publish goes from the file being edited through the other open models to the
// whole project. It stops, with nothing stale sent, when ctx is cancelled.
func (p *publisher) publish(ctx context.Context, snap *snapshot) error {
	if len(p.owed) == 0 && p.settled != nil && slices.Equal(p.settled, snap.views) {
		return nil
	}
	p.settled = nil
	p.warn(snap)
	for _, doc := range snap.documents {
		if err := p.publishModel(ctx, snap, doc); err != nil {
			return err
		}
	}
	if err := p.publishAll(ctx, snap); err != nil {
		return err
	}
	clear(p.owed) // what is left was closed
	if err := p.announceAnalysis(ctx, snap); err != nil {
		return err
	}
	p.settled = snap.views
	return nil
}

func (p *publisher) publishModel(ctx context.Context, snap *snapshot, doc *document) error {
	models := snap.modelsOf(doc)
	if len(models) == 0 {
		return nil
	}
	var own []compiler.Diagnostic
	for _, m := range models {
		found, err := diagnoser{p.client}.model(ctx, m)
		if err != nil {
			return err
		}
		own = append(own, slices.DeleteFunc(found, func(d compiler.Diagnostic) bool { return d.At.File.Path != m.Def.File.Path })...)
	}
	return p.send(ctx, snap, doc.uri, own)
}

func (p *publisher) publishAll(ctx context.Context, snap *snapshot) error {
	byFile, err := diagnoser{p.client}.all(ctx, snap)
	if err != nil {
		return err
	}
	var files []uri.URI
	for _, doc := range snap.documents {
		files = append(files, doc.uri)
	}
	for _, file := range slices.Concat(files, slices.Sorted(maps.Keys(byFile)), slices.Collect(maps.Keys(p.shown))) {
		if err := p.send(ctx, snap, file, byFile[file]); err != nil {
			return err
		}
	}
	return nil
}

func (p *publisher) send(ctx context.Context, snap *snapshot, file uri.URI, found []compiler.Diagnostic) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	list := snap.showAll(found)
	doc := snap.document(file)
	if slices.Equal(list, p.shown[file]) && (doc == nil || !p.owed[file]) {
		return nil
	}
	params := &protocol.PublishDiagnosticsParams{URI: file, Diagnostics: make([]protocol.Diagnostic, len(list))}
	for i, d := range list {
		params.Diagnostics[i] = d.encode()
	}
	if doc != nil {
		params.Version = protocol.NewOptional(doc.version)
	}
	p.client.notify(protocol.MethodTextDocumentPublishDiagnostics, params)

	delete(p.owed, file)
	if p.shown[file] = list; len(list) == 0 {
		delete(p.shown, file)
	}
	return nil
}

// warn tells the user of trouble that belongs to no file, once while it lasts.
func (p *publisher) warn(snap *snapshot) {
	var warnings []string
	for _, v := range snap.views {
		for _, t := range v.trees {
			if t.failure != nil {
				warnings = append(warnings, t.failure.Error())
			} else if t.files != nil {
				warnings = append(warnings, t.files.Warnings...)
			}
		}
	}
	for i, warning := range warnings {
		if !p.warned[warning] && !slices.Contains(warnings[:i], warning) {
			p.client.warn(warning)
		}
	}
	p.warned = setOf(warnings)
}
