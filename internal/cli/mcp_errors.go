package cli

import (
	"errors"
	"fmt"

	"rockygo/compiler"
	"rockygo/engine"
	"rockygo/internal/workspace"
)

// toolError is the result of a call that failed.
type toolError struct {
	Code        errorCode        `json:"code" jsonschema:"set only if the call failed"`
	Message     string           `json:"message"`
	Hint        string           `json:"remediation_hint"`
	PolicyRule  *int             `json:"policy_rule,omitempty"`
	PlanID      string           `json:"plan_id,omitempty"`
	Diagnostics []diagnosticJSON `json:"diagnostics,omitempty"`
}

func (e *toolError) Error() string { return e.Message }

func (e *toolError) with(diagnostics []compiler.Diagnostic) *toolError {
	e.Diagnostics = append(e.Diagnostics, diagnosticsJSON(diagnostics)...)
	return e
}

func (e *toolError) hint(hint string) *toolError {
	e.Hint = hint
	return e
}

type errorCode string

const (
	invalidArgument errorCode = "invalid_argument"
	configInvalid   errorCode = "config_invalid"
	compileFailed   errorCode = "compile_failed"
	modelNotFound   errorCode = "model_not_found"
	emptyProject    errorCode = "empty_project"
	warehouseError  errorCode = "warehouse_error"
	policyDenied    errorCode = "policy_denied"
	reviewRequired  errorCode = "policy_review_required"
	internalError   errorCode = "internal"
)

var remedies = map[errorCode]string{
	invalidArgument: "Correct the arguments, as the message and the tool's input schema say, and call again.",
	configInvalid:   "Correct the file that the message names, or ask the user to. The server reads it again on each call.",
	compileFailed:   "Correct the files that the diagnostics name, and call compile until it has no errors.",
	modelNotFound:   `Call list with kind "models" for the names.`,
	emptyProject:    "Write a model, as a .sql file in the models directory.",
	warehouseError:  "If the warehouse is busy, try again later. If a table is missing, a person must load or build it.",
	policyDenied:    "Do not try again, and do not edit the policy: no review overrides a deny. Narrow the change, or tell the user.",
	reviewRequired:  "The plan is stored, so do not propose it again. Give the user its plan_id: only a person can approve it.",
	internalError:   "Tell the user the message; another call is unlikely to help.",
}

func (c errorCode) because(err error) *toolError {
	return &toolError{Code: c, Message: err.Error(), Hint: remedies[c]}
}

// unless gives an error this code, if it has none of its own.
func (c errorCode) unless(err error) *toolError {
	if known, ok := errors.AsType[*toolError](err); ok {
		return known
	}
	if verdict, ok := errors.AsType[*engine.PolicyError](err); ok {
		return verdictError(verdict)
	}
	if refusal, ok := errors.AsType[*engine.Refusal](err); ok {
		failure := compileFailed.because(err)
		for _, model := range refusal.Failures {
			failure = failure.with(model.Diagnostics)
		}
		return failure
	}
	switch {
	case errors.Is(err, workspace.ErrUnknownModel):
		return modelNotFound.because(err)
	case errors.Is(err, engine.ErrModelNeeded):
		return invalidArgument.because(err)
	case errors.Is(err, workspace.ErrNoModels):
		return emptyProject.because(err)
	}
	return c.because(err)
}

func toolErrorOf(err error) *toolError { return internalError.unless(err) }

func noModelsIn(pattern string) *toolError {
	return emptyProject.because(fmt.Errorf("there are no models in %s", pattern))
}

func verdictError(verdict *engine.PolicyError) *toolError {
	failure := policyDenied.because(verdict)
	if verdict.Effect == "require_review" {
		failure = reviewRequired.because(verdict)
	}
	failure.PolicyRule, failure.PlanID = verdict.Rule, verdict.PlanID
	return failure
}

// previewToolError gives a code to each error_kind of a preview.
func previewToolError(failure *engine.PreviewError) *toolError {
	switch failure.Kind {
	case "model_not_found":
		return modelNotFound.because(failure)
	case "config_error":
		return configInvalid.because(failure)
	case "compile_error":
		return compileFailed.because(failure).with(failure.Diagnostics)
	case "invalid_arguments", "unsupported_model_kind":
		return invalidArgument.because(failure)
	case "unmaskable_column":
		return invalidArgument.because(failure).hint("These rows cannot be shown safely. Sample another model, or use inspect_schema; leave the classifications as they are.")
	case "warehouse_gated":
		return warehouseError.because(failure).hint("Ask the user to start the server as rocky mcp --allow-warehouse.")
	}
	return warehouseError.because(failure)
}
