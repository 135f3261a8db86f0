// The bundler gathers every imported style sheet into main.css.
declare module '*.css'
