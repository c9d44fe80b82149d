package browseruse

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/internal/engine"
	"github.com/rote/rote/internal/store"
)

type fileRoutes struct {
	engine *engine.Engine
	signer signer
}

func (f fileRoutes) register(r router) {
	route(r, "GET /workspaces/{id}/files", http.StatusOK, "List a workspace's files, by name", f.list)
	route(r, "DELETE /workspaces/{id}/files", http.StatusNoContent, "Delete a file", f.delete)
	route(r, "POST /workspaces/{id}/files/upload", http.StatusOK, "Get addresses to PUT files to, which need no key and last 5 minutes", f.grantUploads)
}

// File is a file of a workspace, or a browser's download.
type File struct {
	Path         string    `json:"path"`
	Size         int64     `json:"size"`
	LastModified time.Time `json:"lastModified"`
	URL          *string   `json:"url" doc:"Needs no key, and lasts 5 minutes"`
}

// FileList is a part of a list of files.
type FileList struct {
	Files      []File   `json:"files" nullable:"false"`
	Folders    []string `json:"folders" nullable:"false" doc:"With shallow, those one level down"`
	NextCursor *string  `json:"nextCursor"`
	HasMore    bool     `json:"hasMore"`
}

// Listing is the input of a list of files.
type Listing struct {
	ByID
	Limit       int    `query:"limit" default:"50" minimum:"1" maximum:"100"`
	Cursor      string `query:"cursor"`
	IncludeURLs bool   `query:"includeUrls"`
}

// page returns the files that the listing asks for. The URL of each is signed for the base grant with that file's name.
func (in Listing) page(c caller, files []store.File, signer signer, base grant) FileList {
	files = slices.DeleteFunc(files, func(file store.File) bool { return file.Name <= in.Cursor })
	list := FileList{Files: []File{}, Folders: []string{}, HasMore: len(files) > in.Limit}
	for _, file := range files[:min(len(files), in.Limit)] {
		shown := File{Path: file.Name, Size: file.Size, LastModified: file.Changed.UTC()}
		if in.IncludeURLs {
			base.Name = file.Name
			shown.URL = new(signer.url(c, base, transferTime))
		}
		list.Files = append(list.Files, shown)
		if list.HasMore {
			list.NextCursor = &file.Name
		}
	}
	return list
}

func (f fileRoutes) list(c caller, in *struct {
	Listing
	Prefix  string `query:"prefix" doc:"Of the path, which need not end at a folder"`
	Shallow bool   `query:"shallow" doc:"Leave out what is in folders below the prefix"`
}) (*reply[FileList], error) {
	w, _, err := findWorkspace(c, f.engine, c.project, in.ID)
	if err != nil {
		return nil, err
	}
	files, err := w.Files(in.Prefix)
	folders := []string{}
	files = slices.DeleteFunc(files, func(file store.File) bool {
		folder, _, deeper := strings.Cut(file.Name[strings.LastIndexByte(in.Prefix, '/')+1:], "/")
		if deeper && in.Shallow {
			folders = append(folders, folder)
		}
		return deeper && in.Shallow
	})
	list := in.page(c, files, f.signer, grant{Project: c.project, Workspace: in.ID})
	list.Folders = slices.Compact(folders)
	return answer(list, err)
}

func (f fileRoutes) delete(c caller, in *struct {
	ByID
	Path string `query:"path" required:"true"`
}) (*struct{}, error) {
	w, _, err := findWorkspace(c, f.engine, c.project, in.ID)
	if err != nil {
		return nil, err
	}
	if err := store.CheckName(in.Path); err != nil {
		return nil, invalid("%v", err)
	}
	if _, err := w.Stat(in.Path); store.Failed(err) {
		return nil, err
	} else if err != nil {
		return nil, refuse(http.StatusNotFound, "the workspace has no file %q", in.Path)
	}
	if store.IsScript(in.Path) {
		return nil, w.RemoveScript(c, in.Path)
	}
	return nil, w.Remove(in.Path)
}

// UploadRequest names the files that are to be uploaded.
type UploadRequest struct {
	_     struct{}     `additionalProperties:"true"`
	Files []UploadItem `json:"files" nullable:"false" minItems:"1" maxItems:"10"`
}

// UploadItem is a file to be uploaded.
type UploadItem struct {
	_    struct{} `additionalProperties:"true"`
	Name string   `json:"name" minLength:"1" maxLength:"255"`
	Size *int64   `json:"size,omitempty" nullable:"true" minimum:"0" doc:"If given, the upload must have just so many bytes"`
}

// Uploads has an address for each file, in their order.
type Uploads struct {
	Files []Upload `json:"files" nullable:"false"`
}

// Upload is where to PUT one file.
type Upload struct {
	Name      string `json:"name"`
	Path      string `json:"path"`
	UploadURL string `json:"uploadUrl"`
}

func (f fileRoutes) grantUploads(c caller, in *struct {
	ByID
	Prefix string `query:"prefix" doc:"The folder to put them in"`
	Body   UploadRequest
}) (*reply[Uploads], error) {
	w, _, err := findWorkspace(c, f.engine, c.project, in.ID)
	if err != nil {
		return nil, err
	}
	var uploads Uploads
	for _, item := range in.Body.Files {
		name := item.Name
		if in.Prefix != "" {
			name = strings.TrimSuffix(in.Prefix, "/") + "/" + name
		}
		if err := store.CheckName(name); err != nil {
			return nil, invalid("%v", err)
		}
		if err := checkRoom(w, name, valueOf(item.Size), f.engine.MaxFiles); err != nil {
			return nil, err
		}
		address := f.signer.url(c, grant{Project: c.project, Workspace: in.ID, Name: name, Put: true, Size: item.Size}, transferTime)
		uploads.Files = append(uploads.Files, Upload{item.Name, name, address})
	}
	return answer(uploads, nil)
}
