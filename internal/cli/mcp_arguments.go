package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// inputSchema also reads the tags enum, a list of words, and max, for a number above 0. No string may be empty.
func inputSchema(arguments reflect.Type) (*jsonschema.Schema, error) {
	schema, err := jsonschema.ForType(arguments, nil)
	if err != nil {
		return nil, err
	}
	for field := range arguments.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		property := schema.Properties[name]
		if words := strings.Fields(field.Tag.Get("enum")); len(words) > 0 {
			property.Enum = each(words, func(word string) any { return word })
		} else if property.Type == "string" {
			property.MinLength = new(1)
		}
		if most, err := strconv.ParseFloat(field.Tag.Get("max"), 64); err == nil {
			property.ExclusiveMinimum, property.Maximum = new(0.0), &most
		}
	}
	return schema, nil
}

// checkedArguments names the first argument that does not fit. It takes null to mean left out, as many clients do.
func checkedArguments(input *jsonschema.Schema, raw json.RawMessage) (json.RawMessage, error) {
	var given map[string]any
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		return nil, errors.New("the arguments must be a JSON object")
	}
	maps.DeleteFunc(given, func(_ string, value any) bool { return value == nil })
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(given)), input.Required) {
		property := input.Properties[name]
		if property == nil {
			return nil, fmt.Errorf("there is no argument %s; the tool takes %s", name, strings.Join(input.PropertyOrder, ", "))
		}
		if text, ok := given[name].(string); ok && strings.TrimSpace(text) == "" {
			given[name] = ""
		}
		if validator, err := property.Resolve(nil); err != nil || validator.Validate(given[name]) != nil {
			return nil, fmt.Errorf("%s must be %s", name, expectationOf(property))
		}
	}
	return json.Marshal(given)
}

func expectationOf(property *jsonschema.Schema) string {
	switch {
	case property.Enum != nil:
		return "one of: " + strings.Join(each(property.Enum, func(word any) string { return fmt.Sprint(word) }), ", ")
	case property.Maximum != nil && property.Type == "integer":
		return fmt.Sprintf("a whole number from 1 to %g", *property.Maximum)
	case property.Maximum != nil:
		return fmt.Sprintf("a number above 0, and at most %g", *property.Maximum)
	case property.Type == "string":
		return "a string that is not blank"
	}
	return "a " + property.Type
}
