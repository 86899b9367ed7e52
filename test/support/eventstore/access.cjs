const { CreateResp, ResetPasswordResp, UpdateResp } = require('@eventstore/db-client/generated/users_pb');
const { failure } = require('./wire.cjs');

const denied = () => failure('PERMISSION_DENIED', 'Access Denied', { exception: 'access-denied' });

/** Users and ACLs. Without an admin password everything is allowed, as on an insecure server. */
function accessControl(log, adminPassword) {
  const users = new Map([['admin', { password: adminPassword, groups: ['$admins'] }]]);

  function rolesOf(call) {
    const basic = String(call.metadata.get('authorization')[0]).replace('Basic ', '');
    const [, name, password] = /^(.*?):(.*)$/s.exec(Buffer.from(basic, 'base64').toString()) ?? [];
    if (!name || users.get(name)?.password !== password) throw failure('UNAUTHENTICATED', 'Unauthenticated');
    return [name, '$all', ...users.get(name).groups];
  }

  /** `right` is $r, $w or $d. Reading or writing `$$x` needs $mr or $mw on `x`. */
  function check(call, right, stream) {
    if (!adminPassword) return;
    const roles = rolesOf(call);
    if (roles.includes('$admins')) return;
    if (stream.startsWith('$$')) [right, stream] = [right.replace('$', '$m'), stream.slice(2)];
    const [kind, fallback] = stream.startsWith('$') ? ['$systemStreamAcl', '$admins'] : ['$userStreamAcl', '$all'];
    const allowed = log.metadataOf(stream).$acl?.[right] ?? log.lastJson('$settings')[kind]?.[right] ?? fallback;
    if (![allowed].flat().some((role) => roles.includes(role))) throw denied();
  }

  const forAdmins = (Response, change) => (call, reply) => {
    try {
      if (adminPassword && !rolesOf(call).includes('$admins')) throw denied();
      const options = call.request.getOptions();
      change(options, users.get(options.getLoginName()));
      reply(null, new Response());
    } catch (error) {
      reply(error);
    }
  };

  const usersService = {
    create: forAdmins(CreateResp, (options, user) => {
      const name = options.getLoginName();
      if (user?.password === options.getPassword()) return;
      if (user) throw failure('FAILED_PRECONDITION', 'Conflict.', { exception: 'user-conflict', 'login-name': name });
      users.set(name, { password: options.getPassword(), groups: options.getGroupsList() });
    }),
    update: forAdmins(UpdateResp, (options, user) => (user.groups = options.getGroupsList())),
    resetPassword: forAdmins(ResetPasswordResp, (options, user) => (user.password = options.getNewPassword())),
  };

  return { check, usersService };
}

module.exports = { accessControl };
