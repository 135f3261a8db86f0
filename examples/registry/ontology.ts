const isText = (content: unknown): content is string => typeof content === 'string'

/** A zod or Valibot schema can stand wherever a type guard does. */
export const registration = {
  name: 'registration',
  content: { register: isText, unregister: isText, reply: isText },
}
