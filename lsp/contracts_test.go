package lsp

import "testing"

func TestContractsAreCheckedAsTheyAreTyped(t *testing.T) {
	const contract = "contracts/takings.contract.toml"
	e := start(newDisk(t, ferries))
	e.open(takings)
	e.want(takings)

	// Neither the file nor its folder has been saved.
	e.set(contract, `rules.required = ["worst"]`)
	e.want(contract, "E010 0:18-0:25")
	e.set(contract, `columns = [{ name = "best", nullable = false }]`)
	e.want(contract)
	e.want(takings, "E012 0:27-0:31")
	e.set(takings, "select route, coalesce(max(fare), 0) as best from trips group by route")
	e.want(takings)
	e.set(contract, `columns = [{ name = 7 }]`)
	e.want(contract, "E110 0:20-0:21")

	e.write(contract, `rules.protected = ["worst"]`)
	e.close(contract)
	e.want(contract, "E013 0:19-0:26")
	e.remove("contracts")
	e.want(contract)
}

func TestSettingsOfTheConfigAreCheckedAsTheyAreTyped(t *testing.T) {
	e := start(newDisk(t, ferries))
	e.set(takings, "select route from trips where route ilike 'a%'")
	e.want(takings)
	e.set("rocky.toml", "portability.target_dialect = 'bigquery'\n"+e.read("rocky.toml"))
	e.want(takings, "P001 0:36-0:41")
	e.set("rocky.toml", e.read("rocky.toml")+"[[pipeline.harbour.sources]]\nschema = 'raw'\ntable = 'crossings'\nfreshness.loaded_at_field = 'fare'")
	e.want(takings)
	e.want("rocky.toml", "E050 11:0-11:9", "W050 11:28-11:34")
}
