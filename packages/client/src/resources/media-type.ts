/** Each type with its endings, if they are not just its own name. Browsers ignore most others. */
const TYPES = {
  image: "png jpeg:jpg,jpeg webp gif avif bmp svg+xml:svg x-icon:ico ktx ktx2",
  audio: "mpeg:mp3 ogg:ogg,oga,opus wav aac flac mp4:m4a webm:weba",
  video: "mp4:mp4,m4v webm ogg:ogv quicktime:mov",
  font: "ttf otf woff woff2",
  model: "gltf-binary:glb gltf+json:gltf obj",
  text: "plain:txt,atlas,fnt,glsl,vert,frag,wgsl csv css html javascript:js,mjs",
  application: "json:json,tmj,tsj,ldtk,ldtkl xml:xml,tmx,tsx wasm",
};

export function mediaTypeOf(name: string): string {
  const ending = /\.([^./]+)$/.exec(name.toLowerCase())?.[1] ?? "";
  for (const [type, subtypes] of Object.entries(TYPES)) {
    for (const entry of subtypes.split(" ")) {
      const [subtype, endings = entry] = entry.split(":");
      if (endings.split(",").includes(ending)) return `${type}/${subtype}`;
    }
  }
  return "application/octet-stream";
}
