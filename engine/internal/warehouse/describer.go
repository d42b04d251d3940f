package warehouse

import (
	"fmt"
	"slices"
)

// Describer answers Conn.Describe from a listing of columns.
type Describer struct {
	// All has an entry for each name. It is absent until a column is added.
	All    []Description
	fold   func(string) string
	places map[Name][]int
	asked  []Schema
}

// NewDescriber takes names that have their catalogs. One that check refuses has that as its error.
func NewDescriber(names []Name, check func(Name) error, fold func(string) string) *Describer {
	d := &Describer{All: make([]Description, len(names)), fold: fold, places: map[Name][]int{}}
	for i, name := range names {
		if d.All[i] = (Description{Name: name, Err: check(name)}); d.All[i].Err != nil {
			continue
		}
		key := d.key(name)
		d.All[i].Err, d.places[key] = NotFound(fmt.Errorf("%s does not exist", name)), append(d.places[key], i)
		if !slices.Contains(d.asked, key.Parent()) {
			d.asked = append(d.asked, key.Parent())
		}
	}
	return d
}

func (d *Describer) key(name Name) Name {
	return Name{d.fold(name.Catalog), d.fold(name.Schema), d.fold(name.Table)}
}

// Schemas lists, folded, those that hold a name.
func (d *Describer) Schemas() []Schema { return d.asked }

// Add gives a relation its next column, if it was asked about.
func (d *Describer) Add(name Name, kind Kind, column Column) {
	for _, i := range d.places[d.key(name)] {
		d.All[i] = Description{Name: name, Kind: kind, Columns: append(d.All[i].Columns, column)}
	}
}
