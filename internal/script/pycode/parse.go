package pycode

import (
	"context"
	_ "embed"
	"fmt"
	"sync"

	"github.com/rote/rote/internal/sandbox"
)

//go:embed tree.py
var treeTool string

// Bounds on what a Parser remembers. They keep the scripts that run all day from being parsed for each run.
const (
	maxRemembered      = 128      // modules
	maxRememberedBytes = 16 << 10 // of one source
)

// Parser reads source code with Python's ast module. It is safe for concurrent use.
type Parser struct {
	python *sandbox.Python

	mu         sync.Mutex
	remembered map[string]*Module
}

// NewParser returns a parser that starts a jailed interpreter whenever it needs one.
func NewParser(python *sandbox.Python) *Parser {
	return &Parser{python: python, remembered: map[string]*Module{}}
}

// SyntaxError says that a source is not Python.
type SyntaxError struct {
	Line    int
	Message string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d: %s", e.Line, e.Message)
}

// Parse reads one source. If that is not Python, the error is a *SyntaxError.
func (p *Parser) Parse(ctx context.Context, source string) (*Module, error) {
	if module := p.recall(source); module != nil {
		return module, nil
	}
	modules, err := p.ParseAll(ctx, []string{source})
	if err != nil {
		return nil, err
	}
	p.remember(modules[0])
	return modules[0], nil
}

// ParseAll reads several sources with one interpreter.
func (p *Parser) ParseAll(ctx context.Context, sources []string) ([]*Module, error) {
	session, err := p.python.Start(ctx, sandbox.Setup{Argv: []string{""}})
	if err != nil {
		return nil, err
	}
	defer session.Close()

	var trees []struct {
		Error *SyntaxError
		Nodes []listedNode
	}
	if err := session.Apply(ctx, treeTool, "parse", append([]string{}, sources...), &trees); err != nil {
		return nil, err
	}
	var modules []*Module
	for i, tree := range trees {
		if tree.Error != nil {
			return nil, tree.Error
		}
		modules = append(modules, newModule(sources[i], link(tree.Nodes)))
	}
	return modules, nil
}

// listedNode is a node as tree.py lists it.
type listedNode struct {
	Node
	ParentIndex int `json:"parent"`
}

// link joins listed nodes into a tree, and returns its root.
func link(listed []listedNode) *Node {
	for i := 1; i < len(listed); i++ {
		node := &listed[i].Node
		node.Parent = &listed[listed[i].ParentIndex].Node
		node.Parent.Children = append(node.Parent.Children, node)
	}
	return &listed[0].Node
}

func (p *Parser) recall(source string) *Module {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.remembered[source]
}

func (p *Parser) remember(module *Module) {
	if len(module.Source) > maxRememberedBytes {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.remembered) >= maxRemembered {
		clear(p.remembered)
	}
	p.remembered[module.Source] = module
}
