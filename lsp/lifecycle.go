package lsp

import (
	"errors"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"rockygo/internal/version"
)

type phase uint8

const (
	starting phase = iota
	serving
	shutDown
)

// admit refuses a request that has no place in this phase.
func (p phase) admit(method string) error {
	switch first := method == protocol.MethodInitialize; {
	case p == starting && !first:
		return jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "the first request must be initialize")
	case p == serving && first:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is already initialized")
	case p == shutDown:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has shut down")
	}
	return nil
}

func (s *server) initialize(raw []byte) (*protocol.InitializeResult, error) {
	params, err := decode[protocol.InitializeParams](raw)
	if err != nil {
		return nil, err
	}
	s.phase = serving
	s.editor.features = negotiate(params.Capabilities)
	s.editor.name = params.ClientInfo.Name
	// Nothing may be published before this request is answered, so the folders
	// reach the worker with the next notification.
	s.editor.folders = initialFolders(params)
	return &protocol.InitializeResult{
		Capabilities: capabilities(s.editor.features),
		ServerInfo:   protocol.ServerInfo{Name: "rocky", Version: protocol.NewOptional(version.Number)},
	}, nil
}

func (s *server) initialized() { s.queue.push(change{editor: new(s.editor)}) }

func (s *server) exit() {
	if s.phase != shutDown {
		s.exitErr = errors.New("the client sent exit without shutdown")
	}
	s.stream.Close()
}

//nolint:staticcheck // rootUri and rootPath are deprecated, but all that some clients send
func initialFolders(params *protocol.InitializeParams) []string {
	if folders, _ := params.WorkspaceFolders.Get(); len(folders) > 0 {
		return folderPaths(folders)
	}
	if params.RootURI != nil {
		return folderPaths([]protocol.WorkspaceFolder{{URI: *params.RootURI}})
	}
	if path, _ := params.RootPath.Get(); path != "" {
		return folderPaths([]protocol.WorkspaceFolder{{URI: uri.File(path)}})
	}
	return nil
}

func folderPaths(folders []protocol.WorkspaceFolder) (paths []string) {
	for _, folder := range folders {
		if path := pathOf(folder.URI); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

func (s *server) didChangeWorkspaceFolders(params *protocol.DidChangeWorkspaceFoldersParams) {
	removed := folderPaths(params.Event.Removed)
	kept := slices.DeleteFunc(slices.Clone(s.editor.folders), func(path string) bool { return slices.Contains(removed, path) })
	s.editor.folders = slices.Concat(kept, folderPaths(params.Event.Added))
	s.queue.push(change{editor: new(s.editor)})
}
