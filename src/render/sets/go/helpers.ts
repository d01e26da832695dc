/** The named templates that rewrite.ts calls. */

/** Given a value and some keys, it prints `true` if they can be read. A missing key fails, or prints `null`. */
function hasKeys(isStrict: boolean): string {
  const fail = '{{- fail (printf "map has no entry for key %q" $key) }}';
  return `
{{- define "argo.has" }}
  {{- $value := first . }}
  {{- $answer := "true" }}
  {{- range $key := rest . }}
    {{- $isMissing := ${isStrict ? 'kindIs "invalid" $value' : 'false'} }}
    {{- if typeIs "map[string]interface {}" $value }}
      {{- $isMissing = not (hasKey $value $key) }}
      {{- $value = index $value $key }}
    {{- else if kindIs "map" $value }}
      {{- $isMissing = true }}
      {{- range $name, $_ := $value }}{{ if eq $name $key }}{{ $isMissing = false }}{{ end }}{{ end }}
      {{- $value = index $value $key }}
    {{- end }}
    {{- if $isMissing }}${isStrict ? fail : '{{ $answer = "null" }}'}{{ end }}
  {{- end }}
  {{- $answer }}
{{- end }}`;
}

const NORMALIZE = `
{{- define "argo.normalize" }}
  {{- regexReplaceAll "[^-a-z0-9.]" (lower .) "-" | trunc 253 | trimAll "-." }}
{{- end }}`;

/** Its arguments are a length and whether to cut between words, both optional, and then the text. */
const SLUGIFY = `
{{- define "argo.slugify" }}
  {{- $length := ternary (first .) 50 (gt (len .) 1) }}
  {{- $keepsWords := true }}
  {{- if gt (len .) 2 }}{{ $keepsWords = index . 1 }}{{ end }}
  {{- $slug := include "argo.normalize" (last .) }}
  {{- if not $keepsWords }}{{ $slug = trunc $length $slug }}{{ end }}
  {{- $slug = regexReplaceAll "[-.]+" $slug "-" | trimAll "-" }}
  {{- if and (gt $length 0) (gt (len $slug) $length) }}
    {{- $words := trunc (int (add1 $length)) $slug | regexFind "^.*-" | trimSuffix "-" }}
    {{- $slug = or $words (trunc $length $slug) }}
  {{- end }}
  {{- $slug }}
{{- end }}`;

/** Helm's readers give their error as data, where Argo CD's fail. These pass a text on if it can be read. */
const YAML = `
{{- define "argo.failIfError" }}
  {{- if regexMatch "^error (converting YAML|unmarshaling JSON)" (toString .) }}{{ fail . }}{{ end }}
{{- end }}
{{- define "argo.yamlMap" }}
  {{- include "argo.failIfError" (get (fromYaml .) "Error") }}{{ . }}
{{- end }}
{{- define "argo.yamlList" }}
  {{- include "argo.failIfError" (first (fromYamlArray .)) }}{{ . }}
{{- end }}`;

export function helpersFor(isStrict: boolean): string {
  return [hasKeys(isStrict), NORMALIZE, SLUGIFY, YAML].join('');
}
