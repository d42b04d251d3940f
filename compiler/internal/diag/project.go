package diag

// The codes of contracts.
const (
	RequiredMissing  Code = "E010"
	TypeDiffers      Code = "E011"
	MayBeNull        Code = "E012"
	ProtectedMissing Code = "E013"
	NewNullable      Code = "E014"
	TypeUnproven     Code = "E059"
	PromisedTwice    Code = "E062"
	ExtraColumn      Code = "E063"
	TypeUnchecked    Code = "I003"
	DeclaredMissing  Code = "W010"
	StrayContract    Code = "W011"
)

// The codes of settings.
const (
	TimeNotOutput        Code = "E020"
	TimeNotTemporal      Code = "E021"
	TimeNullable         Code = "E022"
	TimeNotIdentifier    Code = "E023"
	WindowUnbounded      Code = "E024"
	HoursOfDate          Code = "E025"
	BadFirstPartition    Code = "E026"
	OverBudget           Code = "E027"
	BadIcebergOptions    Code = "E035"
	NoWatermark          Code = "E037"
	EphemeralMisused     Code = "E038"
	BadWatermark         Code = "E046"
	LookbackRepeatsRows  Code = "W046"
	BadSnapshot          Code = "E049"
	DoubtfulSnapshot     Code = "W049"
	BadFreshness         Code = "E050"
	DoubtfulFreshness    Code = "W050"
	BadRedshift          Code = "E052"
	RedshiftKeyMissing   Code = "W052"
	BadClickHouse        Code = "E053"
	ClickHouseKeyMissing Code = "W053"
	CannotHoist          Code = "E054"
	NoLookback           Code = "W056"
	Unmasked             Code = "W004"
	NoFreshness          Code = "W005"
	MergeKeyMissing      Code = "W006"
	SettingNotOutput     Code = "E108"
)

// The codes of what a model reads, and of portability.
const (
	NoSuchTable      Code = "E045"
	MaybeNoSuchTable Code = "W045"
	UndeclaredRead   Code = "D011"
	NotPortable      Code = "P001"
)
