package browseruse

import (
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rote/rote/internal/queue"
)

func openAPIConfig() huma.Config {
	config := huma.DefaultConfig("Rote", "3")
	config.Info.Description = "Browser Use's v3 API, as Rote serves it. Request fields may also be written in snake_case."
	config.OpenAPIPath = Prefix + "/openapi"
	config.DocsPath = ""
	config.SchemasPath = ""
	config.CreateHooks = nil // The default one adds a $schema field to every reply.
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"key": {Type: "apiKey", In: "header", Name: keyHeader}}
	config.Security = []map[string][]string{{"key": {}}}

	// These types of the queue's have their own JSON, which cannot be told from their Go types.
	schemas := config.Components.Schemas
	schemas.RegisterTypeAlias(reflect.TypeFor[queue.Document](), reflect.TypeFor[documentSchema]())
	schemas.RegisterTypeAlias(reflect.TypeFor[queue.Dollars](), reflect.TypeFor[dollarsSchema]())
	schemas.RegisterTypeAlias(reflect.TypeFor[queue.Value](), reflect.TypeFor[valueSchema]())
	return config
}

type (
	documentSchema struct{}
	dollarsSchema  struct{}
	valueSchema    struct{}
)

func (documentSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeObject, Nullable: true, AdditionalProperties: true, Description: "A JSON schema that the output must fit"}
}

func (dollarsSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Description: "For each task; by default 2", AnyOf: []*huma.Schema{{Type: huma.TypeNumber, Nullable: true}, {Type: huma.TypeString}}}
}

func (valueSchema) Schema(huma.Registry) *huma.Schema { return &huma.Schema{} }
