package lsp

import (
	"strings"
	"testing"
)

func TestProjectUnderAFolderWithSpaces(t *testing.T) {
	const under = "clients/Île Ferries #2 [100%]/"
	d := newDisk(t, "")
	d.extract(under, ferries)
	e := start(d)
	e.set(under+trips, "select id, fare from raw.crossings")
	e.want(under+takings, "E039 0:7-0:12")
	e.await(func() string {
		if got := e.latest[under+takings].URI; !strings.Contains(got, "/%C3%8Ele%20Ferries%20%232%20%5B100%25%5D/") {
			return got + " is not percent-encoded"
		}
		return ""
	})
}

func TestProjectsInOneWorkspaceAreApart(t *testing.T) {
	d := newDisk(t, "")
	d.extract("north/", ferries)
	d.extract("south/", ferries)
	e := start(d)
	e.set("north/"+trips, "select 1 as tide")
	e.set("north/"+takings, typo)
	e.set("south/"+takings, typo)
	e.want("north/" + takings)
	e.want("south/"+takings, typoFault)
}

func TestWorkspaceFolders(t *testing.T) {
	d := newDisk(t, "")
	for _, name := range []string{"north/", "south/"} {
		d.extract(name, ferries)
		d.write(name+takings, typo)
	}
	folder := func(name string) []object { return []object{{"uri": d.uri(name), "name": name}} }
	e := startWith(d, object{"workspaceFolders": folder("north/models/marts")})
	e.want("north/"+takings, typoFault)

	e.notify("workspace/didChangeWorkspaceFolders", object{"event": object{"added": folder("south"), "removed": folder("north/models/marts")}})
	e.want("south/"+takings, typoFault)
	e.want("north/" + takings)
}

func TestModelsWithNoConfig(t *testing.T) {
	d := newDisk(t, "")
	d.extract("bare/", ferries)
	d.remove("bare/rocky.toml")
	e := startWith(d, object{})
	e.set("bare/"+takings, "select tide from raw.crossings")
	e.want("bare/"+takings, "E041 0:7-0:11")

	const nested = "bare/models/marts/models/deep.sql"
	e.set(nested, typo)
	e.want(nested, typoFault)
}

func TestPipelinesWithTheirOwnDirectories(t *testing.T) {
	d := newDisk(t, ferries)
	d.write("rocky.toml", d.read("rocky.toml")+"[pipeline.audit]\ntype = \"transformation\"\nmodels = \"audit/**\"\n[pipeline.audit.target]\n")
	d.write("audit/gaps.sql", "select tide from raw.crossings")
	d.write(takings, typo)
	e := start(d)
	e.want("audit/gaps.sql", "E041 0:7-0:11")
	e.want(takings, typoFault)

	// Pipelines on one adapter read each other's models.
	e.set("audit/gaps.sql", "select tide from trips")
	e.want("audit/gaps.sql", "E039 0:7-0:11")
}

func TestProjectReachedThroughALink(t *testing.T) {
	d := newDisk(t, "")
	d.extract("real/", ferries)
	d.link("alias", "real")
	e := startWith(d, object{"rootUri": d.uri("alias")})

	// Some editors resolve a file's links, and not its folder's.
	e.set("real/"+trips, "select id, route from raw.crossings where tide")
	e.want("real/"+trips, "E041 0:42-0:46")
	e.want("alias/"+takings, "E039 0:18-0:22")
	d.write("real/"+takings, "select id from trips")
	e.want("alias/" + takings)
}

func TestModelsLinkedFromElsewhere(t *testing.T) {
	d := newDisk(t, "")
	d.extract("app/", ferries)
	d.write("shared/common.sql", "select id from trips")
	d.write("single/file.sql", "select id from trips")
	d.link("app/models/shared", "shared")
	d.link("app/models/one.sql", "single/file.sql")
	d.link("app/models/a_loop", "app")
	d.link("app/models/a_twin", "app/models/marts")
	e := startWith(d, object{"rootUri": d.uri("app")})

	for _, name := range []string{"shared/common.sql", "app/models/one.sql", "app/" + takings} {
		e.set(name, typo)
		e.want(name, typoFault)
		e.close(name)
		e.want(name)
	}
	d.write("shared/common.sql", typo)
	e.want("app/models/shared/common.sql", typoFault)
	d.write("single/file.sql", typo)
	e.want("app/models/one.sql", typoFault)
	d.remove("app/models/shared")
	e.want("app/models/shared/common.sql")
}
